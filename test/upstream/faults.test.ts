import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { isAlive, processTree } from '../support/processes.ts'
import { describe, eventually, expect, test } from '../support/test.ts'
import type { Workspace } from '../support/workspace.ts'

test('death at start fails that call with the exit code and stderr, and harms no other', async ({ w }) => {
  const peer = await w.serve([w.scripted('bad', { diesAtStart: 'missing API key' }), w.scripted('good')])
  expect(await peer.ask({ tool: 'bad__echo' })).toMatch(/exited with code 1.*missing API key/s)
  expect(await peer.ask({ tool: 'good__echo' })).toBe('{}')
  expect(w.starts('bad')).toHaveLength(1)
  expect(await peer.close()).toEqual([0, null])
})

test("a Node server's stack trace does not hide its message", async ({ w }) => {
  const script = w.write('throws.cjs', 'require("a-module-that-is-missing")')
  const peer = await w.serve([{ serverName: 's', command: process.execPath, args: [script] }])
  expect(await peer.ask({ connect: 's' })).toContain("Cannot find module 'a-module-that-is-missing'")
})

test('a missing command or directory is named', async ({ w }) => {
  const peer = await w.serve([
    { serverName: 'a', command: 'no-such-program' },
    { serverName: 'b', command: 'node', cwd: 'nowhere' },
    { serverName: 'c', command: 'npx -y thing --token abcdef' },
  ])
  expect(await peer.ask({ connect: 'a' })).toContain('the command "no-such-program" was not found')
  expect(await peer.ask({ connect: 'b' })).toContain(`the directory "${w.path('nowhere')}" does not exist`)
  expect(await peer.ask({ connect: 'c' })).toContain(
    '"npx …" was not found. Give only the program as command',
  )
})

test('a server that hangs at start is given up and ended', async ({ w }) => {
  const peer = await w.serve([
    w.scripted('s', { waitsForFile: w.path('never'), stderr: 'dialling' }, { startupTimeoutMs: 2000 }),
  ])
  expect(await peer.ask({ connect: 's' })).toMatch(/not ready after 2 s.*dialling/s)
  await eventually(() => expect(w.starts('s').map(isAlive)).toEqual([false]))
})

test('a crash fails every call in flight, none is repeated, and the next starts afresh', async ({ w }) => {
  const peer = await w.serve([w.scripted('s', { descendants: true })])
  await peer.ask({ connect: 's' })
  const answers = await Promise.all([
    peer.ask({ tool: 's__sleep', args: { ms: 60_000 } }),
    peer.ask({ tool: 's__crash' }),
  ])
  for (const answer of answers) expect(answer).toMatch(/exited with code 3.*may have run.*boom/s)
  expect(await peer.ask({ tool: 's__echo' })).toMatch(/^\{\}/)
  expect(w.received('s', 'tools/call')).toHaveLength(3)
})

test('stray output is tolerated, and a broken answer fails its call', async ({ w }) => {
  const peer = await w.serve([w.scripted('s', { banner: '\ufeffStarting...\r\n{"level":"info"}\n[1]\n\n' })])
  const print = (text: string, answer?: string) => peer.ask({ tool: 's__print', args: { text, answer } })
  expect(await print('{half\n', 'fine')).toBe('fine')
  expect(
    await print(
      '{"jsonrpc":"2.0","id":$ID,"result":{"content":[{"type":"text","text":"lax"}]},"error":null}\r\n',
    ),
  ).toBe('lax')
  expect(await print('{"jsonrpc":"2.0","id":$ID,"result":{"content":[oops\n')).toContain(
    'was not valid JSON-RPC',
  )
  expect(await print('{"jsonrpc":"2.0","id":$ID,"result":null}\n')).toContain('neither a result nor an error')
})

test('an answer with an id that was never sent is shown when its call times out', async ({ w }) => {
  const peer = await w.serve([w.scripted('s', {}, { toolCallTimeoutMs: 1000 })])
  const text = '{"jsonrpc":"2.0","id":999,"result":{}}\n'
  expect(await peer.ask({ tool: 's__print', args: { text } })).toMatch(/timed out.*"id":999/s)
})

test.for([
  ['garbage', 'noise\n', 'flooded stdout'],
  ['notifications', '{"jsonrpc":"2.0","method":"notifications/message","params":{}}\n', 'flooded stdout'],
  ['one endless line', 'x'.repeat(50), 'over the limit of 128 MiB'],
])('a flood of %s fails its call and stops that server', async ([, unit, cause], { w }) => {
  const peer = await w.serve([w.scripted('s'), w.scripted('good')])
  const answer = await peer.ask({ tool: 's__flood', args: { unit } })
  expect(answer).toContain(cause)
  expect(answer.length).toBeLessThan(3000)
  await eventually(() => expect(w.starts('s').map(isAlive)).toEqual([false]))
  expect(await peer.ask({ tool: 'good__echo' })).toBe('{}')
})

test('secrets reach no error, log, description or cache', async ({ w }) => {
  const leak = 'A=%API_TOKEN% B=%PLAIN% C=%FETCHED% D=%INHERITED_KEY% E=url-pass F=arg-secret'
  const fields = {
    env: { API_TOKEN: 'tok"en-1', PLAIN: 'unnamed-value', DB: 'pg://me:url-pass@db' },
    envFrom: { FETCHED: 'echo fetched-$((1+1))' },
    debug: true,
  }
  const withFlag = (entry) => ({ ...entry, args: [...entry.args, '--api-key', 'arg-secret'] })
  const described = leak.replace('B=%PLAIN%', '')
  const peer = await w.serve(
    [
      w.scripted('dies', { diesAtStart: leak }, fields),
      w.scripted('s', { instructions: described, stderr: leak }, fields),
    ].map(withFlag),
    { env: { INHERITED_KEY: 'inherited-value' } },
  )
  const answers = [
    await peer.ask({ connect: 'dies' }),
    await peer.ask({ instructions: 's' }),
    await peer.ask({ tool: 's__refuse', args: { code: 1, message: leak } }),
    await peer.ask({ tool: 's__crash', args: { stderr: leak } }),
    await peer.ask(),
    peer.stderr,
  ]
  const cache = readdirSync(w.cache).map((name) => readFileSync(join(w.cache, name), 'utf8'))
  for (const answer of answers) expect(answer).toContain('A=[hidden API_TOKEN]')
  expect([...answers, ...cache].join()).not.toMatch(
    /en-1|unnamed-value|fetched-2|inherited-value|url-pass|arg-secret/,
  )
})

test("a server's stderr reaches ours only with debug", async ({ w }) => {
  const peer = await w.serve([
    w.scripted('loud', { stderr: 'from loud' }, { debug: true }),
    w.scripted('quiet', { stderr: 'from quiet' }),
  ])
  await peer.ask({ search: 'echo' })
  await peer.close()
  expect(peer.stderr).toBe('lazy-mcp: [loud] from loud\n')
})

describe('a whole tree ends', () => {
  async function stubbornTree(w: Workspace, fields = {}, behaviour = {}) {
    const peer = await w.serve([w.scripted('s', { stubborn: true, descendants: true, ...behaviour }, fields)])
    const descendants = () => w.events('s').flatMap((event) => event.descendant ?? [])
    await peer.ask({ connect: 's' })
    await eventually(() => expect(descendants()).toHaveLength(3))
    const pids = [...descendants(), ...processTree(peer.pid).map(({ pid }) => pid)].filter(
      (pid) => pid !== peer.pid,
    )
    return { peer, survivors: () => pids.filter(isAlive) }
  }

  test.for(['SIGINT', 'SIGTERM', 'SIGHUP'] as const)('before we exit on %s', async (signal, { w }) => {
    const { peer, survivors } = await stubbornTree(w)
    peer.child.kill(signal)
    await peer.exited
    expect(survivors()).toEqual([])
  })

  test('before we exit at the end of input', async ({ w }) => {
    const { peer, survivors } = await stubbornTree(w)
    await peer.close()
    expect(survivors()).toEqual([])
  })

  test.for([true, false])(
    'after SIGKILL, whether or not the server outlives EOF (%s)',
    async (stubborn, { w }) => {
      const { peer, survivors } = await stubbornTree(w, {}, { stubborn })
      peer.child.kill('SIGKILL')
      await eventually(() => expect(survivors()).toEqual([]))
    },
  )

  test('at an idle stop', async ({ w }) => {
    const { survivors } = await stubbornTree(w, { idleTimeout: 0.05 })
    await eventually(() => expect(survivors()).toEqual([]))
  })
})

test('connect restarts a server that has hung', async ({ w }) => {
  const peer = await w.serve([w.scripted('s')])
  await peer.ask({ connect: 's' })
  process.kill(w.starts('s')[0], 'SIGSTOP')
  expect(await peer.ask({ connect: 's' })).toContain('is running')
  expect(w.starts('s').map(isAlive)).toEqual([false, true])
})

test("an error's data is shown, and a secret that is a key is not", async ({ w }) => {
  const peer = await w.serve([w.scripted('s', {}, { env: { TOKEN: 'sesame-1234' } })])
  const text = '{"jsonrpc":"2.0","id":$ID,"error":{"code":1,"message":"no","data":{"field":"date"}}}\n'
  expect(await peer.ask({ tool: 's__print', args: { text } })).toContain('no {"field":"date"}')
  const result = { content: [], isError: true, structuredContent: { '%TOKEN%': 1 } }
  expect((await peer.mcp({ tool: 's__reply', args: { result } })).structuredContent).toEqual({
    '[hidden TOKEN]': 1,
  })
})
