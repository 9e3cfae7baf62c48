import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { BIN, LAZY_MCP } from '../support/paths.ts'
import { textOf } from '../support/peer.ts'
import { isAlive, processTree } from '../support/processes.ts'
import { eventually, expect, test } from '../support/test.ts'
import { dormant, wrap } from './support.ts'

test('a command that cannot start gives an error that names the cause, and is tried again', async ({ w }) => {
  expect((await wrap(w, ['no-such-program']).initialize()).error).toMatchObject({
    code: -32603,
    message: expect.stringContaining('"no-such-program" was not found'),
  })
  const peer = wrap(
    w,
    w.scriptedCommand('s', { diesAtStart: 'bad key %API_KEY%', unlessFile: w.path('fixed') }),
    [],
    { env: { API_KEY: 'sesame-1234' } },
  )
  expect((await peer.request('initialize', {})).error.message).toMatch(
    /exited with code 1.*bad key \[hidden API_KEY\]/s,
  )
  w.write('fixed', '')
  expect(await peer.initialize()).toHaveProperty('result')
})

test('a server starts in a directory that has gone, as it would directly', async ({ w }) => {
  const command = [
    '/bin/sh',
    '-c',
    'mkdir gone; cd gone; rmdir ../gone; exec "$@"',
    'sh',
    ...LAZY_MCP,
    '--',
    ...w.scriptedCommand('s'),
  ]
  expect(await w.peer(command).initialize()).toHaveProperty('result')
})

test("the server's stderr and stray stdout go to stderr", async ({ w }) => {
  const peer = await dormant(w, { banner: 'Listening!\n{"level":"info"}\n', stderr: 'a warning' })
  await peer.call('echo')
  await eventually(() =>
    expect(peer.stderr.split('\n').sort()).toEqual(['', 'Listening!', 'a warning', '{"level":"info"}']),
  )
})

test('a broken, cut or repeated answer gives the client exactly one', async ({ w }) => {
  const peer = await dormant(w)
  await expect(peer.call('print', { text: '{"jsonrpc":"2.0","id":$ID,"result":{oops\n' })).rejects.toThrow(
    'not valid JSON',
  )
  const before = peer.messages.length
  await peer.call('print', { text: '{"jsonrpc":"2.0","id":$ID,"result":{}}\n', answer: 'again' })
  const cut = peer
    .call('print', { text: `{"jsonrpc":"2.0","id":$ID,"result":{"a":"${'x'.repeat(100_000)}}` })
    .catch(String)
  await peer.call('crash').catch(() => 'expected')
  expect(await cut).toContain('exited with code 3')
  expect(peer.messages).toHaveLength(before + 3)
})

test('garbage from the client is refused, and wakes nothing', async ({ w }) => {
  const peer = await dormant(w)
  peer.send('{oops')
  expect((await peer.answerTo(null)).error.code).toBe(-32700)
  expect(w.starts('s')).toEqual([])
})

test('50 MB passes both ways', async ({ w }) => {
  const text = 'é"x'.repeat(10_000_000)
  expect(JSON.parse(textOf(await (await dormant(w)).call('echo', { text }))).text === text).toBe(true)
})

test('past the limit, a message is refused without hanging, in both directions', async ({ w }) => {
  const peer = await dormant(w)
  await expect(peer.call('echo', { text: 'x'.repeat(135_000_000) })).rejects.toThrow(
    'over the limit of 128 MiB',
  )
  await expect(peer.call('big', { unit: 'x', times: 135_000_000 })).rejects.toThrow(
    'over the limit of 128 MiB',
  )
  expect(textOf(await peer.call('echo'))).toMatch(/^{}\n\[Server .* was restarted/)
})

test('an oversized request is refused under an id that comes last, and an oversized reply to the server', async ({
  w,
}) => {
  const peer = await dormant(w)
  const text = 'x'.repeat(135_000_000)
  peer.send(`{"method":"tools/call","params":{"text":"${text}"},"jsonrpc":"2.0","id":"last"}`)
  expect((await peer.answerTo('last')).error.message).toContain('over the limit')
  peer.onMessage = ({ id, method }) => method && peer.send({ id, result: { text } })
  expect(textOf(await peer.call('ask', { method: 'sampling/createMessage' }))).toContain('over the limit')
})

test('a client that stops reading slows the server, and does not fill our memory', async ({ w }) => {
  const peer = await dormant(w)
  await peer.call('echo')
  const before = processTree(peer.pid)[0].mib
  peer.child.stdout.pause()
  peer
    .call('flood', {
      unit: `{"jsonrpc":"2.0","method":"notifications/message","params":{"data":"${'x'.repeat(1000)}"}}\n`,
    })
    .catch(() => 'it ends with the test')
  await sleep(2000)
  expect(processTree(peer.pid)[0].mib - before).toBeLessThan(30)
  peer.keeps = false
  peer.child.stdout.resume()
})

test('requests that came just before EOF are answered', async ({ w }) => {
  const messages = [
    { id: 1, method: 'initialize', params: {} },
    { method: 'notifications/initialized' },
    { id: 2, method: 'tools/call', params: { name: 'echo' } },
  ]
  const input = messages.map((message) => JSON.stringify({ jsonrpc: '2.0', ...message })).join('\r\n')
  const { stdout, code } = await w.cli(['ignored', 'words', '--', ...w.scriptedCommand('s')], { input })
  expect([
    code,
    ...stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ]).toMatchObject([0, { id: 1, result: {} }, { id: 2, result: {} }])
})

test.for(['EOF', 'SIGINT', 'SIGKILL'] as const)('the whole tree ends on %s', async (how, { w }) => {
  const peer = wrap(w, w.scriptedCommand('s', { stubborn: true, descendants: true }))
  await peer.initialize()
  await peer.call('echo')
  const descendants = () => w.events('s').flatMap((event) => event.descendant ?? [])
  await eventually(() => expect(descendants()).toHaveLength(3))
  if (how === 'EOF') peer.child.stdin.end()
  else peer.child.kill(how)
  await once(peer.child, 'exit')
  await eventually(() => expect([...w.starts('s'), ...descendants()].filter(isAlive)).toEqual([]))
})

test('the command line is checked', async ({ w }) => {
  expect(await w.cli(['--'])).toMatchObject({ code: 1, stderr: expect.stringContaining('-- COMMAND') })
  expect((await w.cli(['--idle-timeout', '5', 'node'])).stderr).toContain('after --')
  for (const flags of [['--idle-timeout', 'soon'], ['--idle-timeout=-1'], ['--idle-timeout']]) {
    expect(await w.cli([...flags, '--', 'x'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('number of minutes'),
    })
  }
  expect((await w.cli(['version'])).stdout).toMatch(/^lazy-mcp \d+\.\d+\.\d+\n$/)
})

test('the wrapper holds neither the SDK, the schema library nor the argument parser', () => {
  expect(readFileSync(BIN, 'utf8')).not.toMatch(/~standard|commander\./)
})
