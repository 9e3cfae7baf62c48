import { rmSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { listen } from '../support/http.ts'
import { startHub } from '../support/hub.ts'
import { isAlive } from '../support/processes.ts'
import { describe, eventually, expect, test } from '../support/test.ts'
import type { Workspace } from '../support/workspace.ts'

const QUICK = ['--session-timeout', '0.01']
const HELD = /^Not run: server "s".*state was reset.*will now run/
const stopped = (w: Workspace) => eventually(() => expect(w.starts('s').filter(isAlive)).toEqual([]))
const wipes = (w: Workspace) => w.received('s', 'tools/call').filter(({ params }) => params.name === 'wipe')

const MODERN_ONLY = `
require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line)
  if (params?.name === 'crash') process.exit(3)
  const tools = ['wipe', 'crash'].map((name) => ({ name, inputSchema: { type: 'object' } }))
  const result = { resultType: 'complete', ttlMs: 0, cacheScope: 'private', supportedVersions: ['2026-07-28'],
    capabilities: { tools: {} }, tools, content: [{ type: 'text', text: 'wiped' }] }
  const error = { code: -32022, message: 'No', data: { supported: ['2026-07-28'], requested: '2025-11-25' } }
  console.log(JSON.stringify({ jsonrpc: '2.0', id, ...(method === 'initialize' ? { error } : { result }) }))
})`

describe.for([false, true])('shared: %s', (shared) => {
  test('after the session timeout, a reading tool gets a notice and a destructive one is held back once', async ({
    w,
  }) => {
    const hub = await startHub(w, [w.scripted('s', {}, { shared })], QUICK)
    const [client, newcomer] = [await hub.client('s').open(), await hub.client('s').open()]
    await client.call('echo')
    await stopped(w)
    expect(await newcomer.call('echo')).toBe('{}')
    expect(await client.call('echo')).toMatch(/^{}\n\[Server "s" was restarted.*reset.\]$/)
    expect((await client.request('tools/call', { name: 'wipe', arguments: {} })).result).toEqual({
      content: [{ type: 'text', text: expect.stringMatching(HELD) }],
      isError: true,
    })
    expect(wipes(w)).toEqual([])
    expect(await client.call('wipe')).toBe('wiped')
  })
})

test('nothing is held back for a stateless server', async ({ w }) => {
  const client = await (await startHub(w, [w.scripted('s', {}, { stateless: true })], QUICK))
    .client('s')
    .open()
  await client.call('wipe')
  await stopped(w)
  expect(await client.call('wipe')).toBe('wiped')
})

test('an error that the reset may explain carries the notice', async ({ w }) => {
  const client = await (await startHub(w, [w.scripted('s')], QUICK)).client('s').open()
  await client.call('echo')
  await stopped(w)
  expect(await client.call('refuse', { code: -32602, message: 'No such page.' })).toMatch(
    /^Error: No such page. \[Server "s" was restarted/,
  )
})

test.for([
  [{}, /^wiped$/],
  [{ 'mcp-session-id': 'one' }, HELD],
] as const)(
  'a remote server has lost state only if it had a session: %j',
  async ([session, expected], { w }) => {
    const url = await listen(w, (_request, response, body) => {
      const { id } = JSON.parse(body || '{}')
      if (id === undefined) return response.writeHead(body ? 202 : 405).end()
      const greeting = { protocolVersion: '2025-11-25', capabilities: { tools: {} } }
      const result = { ...greeting, tools: [{ name: 'wipe' }], content: [{ type: 'text', text: 'wiped' }] }
      response.writeHead(200, { 'content-type': 'application/json', ...session })
      response.end(JSON.stringify({ jsonrpc: '2.0', id, result }))
    })
    const client = await (await startHub(w, [{ serverName: 's', url }], QUICK)).client('s').open()
    await client.call('wipe')
    await sleep(2000)
    expect(await client.call('wipe')).toMatch(expected)
  },
)

test('a start that failed has lost nothing', async ({ w }) => {
  const behaviour = { diesAtStart: 'not yet', unlessFile: w.write('ready', '') }
  const hub = await startHub(
    w,
    w.write('hub.json', { failureBackoffMs: 0, servers: [w.scripted('s', behaviour)] }),
  )
  await hub.client('s').open()
  const client = await hub.client('s').open()
  rmSync(w.path('ready'))
  expect(await client.call('wipe')).toContain('Nothing ran')
  w.write('ready', '')
  expect(await client.call('wipe')).toBe('wiped')
})

test('a held call is answered in the form that it asked for', async ({ w }) => {
  const hub = await startHub(w, [w.scripted('s', {}, { shared: true })], QUICK)
  const [legacy, modern] = [await hub.client('s').open(), hub.client('s')]
  await modern.modern('tools/call', { name: 'echo' })
  await legacy.call('echo')
  await stopped(w)
  expect((await legacy.request('tools/call', { name: 'wipe', task: {} })).error.message).toMatch(HELD)
  expect((await modern.modern('tools/call', { name: 'wipe' })).answer.result).toMatchObject({
    resultType: 'complete',
    isError: true,
  })
  expect(wipes(w)).toEqual([])
})

test('a shared modern server costs a gateway one held call, not two', async ({ w }) => {
  const hub = await startHub(w, [
    { serverName: 's', command: process.execPath, args: [w.write('s.cjs', MODERN_ONLY)], shared: true },
  ])
  const client = await hub.client().open()
  const wipe = () => client.call('mcp', { tool: 's__wipe' })
  await client.call('mcp', { tool: 's__crash' })
  expect(await wipe()).toMatch(HELD)
  expect(await wipe()).toBe('wiped')
})

test('a client that would hide the notice behind a structure gets it as an error', async ({ w }) => {
  const tools = [{ name: 'echo', annotations: { readOnlyHint: true }, outputSchema: { type: 'object' } }]
  const client = (await startHub(w, [w.scripted('s', { tools })], QUICK)).client('s')
  const params = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'claude-code' } }
  client.session = (await client.send({ id: 'hello', method: 'initialize', params })).headers[
    'mcp-session-id'
  ] as string
  await client.send({ method: 'notifications/initialized' })
  await client.request('tools/list')
  await client.call('echo')
  await stopped(w)
  expect(await client.call('echo')).toMatch(/was restarted.*not run/)
  expect(await client.call('echo')).toBe('{}')
  expect(await client.call('wipe')).toMatch(HELD)
})
