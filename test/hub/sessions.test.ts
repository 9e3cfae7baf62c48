import { setTimeout as sleep } from 'node:timers/promises'
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { everythingOverHttp } from '../support/http.ts'
import { startHub, TOKEN } from '../support/hub.ts'
import { fixture, realEntry } from '../support/paths.ts'
import { textOf } from '../support/peer.ts'
import { isAlive } from '../support/processes.ts'
import { eventually, expect, test } from '../support/test.ts'
import type { Workspace } from '../support/workspace.ts'

const living = (w: Workspace, name = 's') => w.starts(name).filter(isAlive)
const sdkEntry = (w: Workspace, eras: string, fields = {}) => ({
  serverName: 's',
  command: process.execPath,
  args: [fixture('sdk-server.js'), eras, w.path('s.log')],
  ...fields,
})

/** The real SDK client, which tries the modern era and falls back. */
async function negotiating(w: Workspace, url: string) {
  const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode: 'auto' } })
  await client.connect(
    new StreamableHTTPClientTransport(new URL(url), {
      requestInit: { headers: { authorization: `Bearer ${TOKEN}` } },
    }),
  )
  w.onDispose(() => client.close())
  return client
}

test('real server-everything works under its own names and through the gateway', async ({ w }) => {
  const hub = await startHub(w, [realEntry('everything')])
  const own = await negotiating(w, `${hub.url}/everything`)
  expect((await own.listTools()).tools).toHaveLength(13)
  expect(textOf(await own.callTool({ name: 'echo', arguments: { message: 'a' } }))).toBe('Echo: a')
  const gateway = await negotiating(w, hub.url)
  expect(
    textOf(await gateway.callTool({ name: 'mcp', arguments: { tool: 'echo', args: { message: 'b' } } })),
  ).toBe('Echo: b')
  expect([own.getProtocolEra(), gateway.getProtocolEra()]).toEqual(['legacy', 'legacy'])
})

test('each session has its own process, which starts at its first call and ends with it', async ({ w }) => {
  const hub = await startHub(w, [w.scripted('s')])
  const first = await hub.client('s').open()
  const pid = await first.call('pid')
  const [second, gateway] = [await hub.client('s').open(), await hub.client().open()]
  await second.request('tools/list')
  expect(w.starts('s')).toHaveLength(1)
  const pids = [pid, await second.call('pid'), await gateway.call('mcp', { tool: 's__pid' })]
  expect(pids).toEqual(w.starts('s').map(String))
  for (const client of [first, gateway]) await client.send(undefined, {}, 'DELETE')
  await eventually(() => expect(living(w).map(String)).toEqual([pids[1]]))
  expect((await first.send({ id: 1, method: 'ping' })).status).toBe(404)
  hub.process.child.kill('SIGKILL')
  await eventually(() => expect(living(w)).toEqual([]))
})

test('a shared server has one process for both endpoints and both eras, until all have left', async ({
  w,
}) => {
  const hub = await startHub(w, [w.scripted('s', {}, { shared: true })])
  const [a, b, gateway] = [await hub.client('s').open(), hub.client('s'), await hub.client().open()]
  expect((await b.initialize({}, '2025-06-18')).answer.result.protocolVersion).toBe('2025-06-18')
  const pid = await a.call('pid')
  expect([await b.call('pid'), await gateway.call('mcp', { tool: 's__pid' })]).toEqual([pid, pid])
  await a.send(undefined, {}, 'DELETE')
  expect(await b.call('pid')).toBe(pid)
  for (const client of [b, gateway]) await client.send(undefined, {}, 'DELETE')
  await eventually(() => expect(living(w)).toEqual([]))

  const [own, through] = [await negotiating(w, `${hub.url}/s`), await negotiating(w, hub.url)]
  expect([own.getProtocolEra(), through.getProtocolEra()]).toEqual(['modern', 'modern'])
  expect((await own.listTools()).tools.length).toBeGreaterThan(5)
  expect(textOf(await own.callTool({ name: 'pid' }))).toBe(
    textOf(await through.callTool({ name: 'mcp', arguments: { tool: 's__pid' } })),
  )
})

test('a gateway is told when a shared server has lost its state', async ({ w }) => {
  const hub = await startHub(w, [w.scripted('s', {}, { shared: true })])
  const gateway = await hub.client().open()
  await gateway.call('mcp', { tool: 's__wipe' })
  await (await hub.client('s').open()).call('crash')
  expect(await gateway.call('mcp', { tool: 's__wipe' })).toContain('state was reset')
  expect(await gateway.call('mcp', { tool: 's__wipe' })).toBe('wiped')
})

test('a shared server that speaks only the modern era is reached through the gateway', async ({ w }) => {
  const hub = await startHub(w, [sdkEntry(w, 'modern', { shared: true })])
  expect(await (await hub.client().open()).call('mcp', { tool: 's__era' })).toBe('modern')
})

test('a modern request is declined for an unshared legacy server, and never reaches it', async ({ w }) => {
  const hub = await startHub(w, [w.scripted('s')])
  expect((await hub.client('s').modern('tools/call', { name: 'wipe' })).status).toBe(400)
  expect((await hub.client().modern('server/discover')).status).toBe(400)
  expect(w.received('s', 'tools/call')).toEqual([])
})

test('modern requests with one id each get their own progress, headers are checked, and closing cancels', async ({
  w,
}) => {
  const hub = await startHub(w, [{ ...sdkEntry(w, 'both'), stateless: true }])
  const waits = ['a', 'b'].map((progressToken) => {
    const [client, abort] = [hub.client('s'), new AbortController()]
    client
      .modern('tools/call', { name: 'wait', _meta: { progressToken } }, {}, abort.signal)
      .catch(() => 'aborted')
    return { client, abort }
  })
  await eventually(() =>
    expect(waits.map(({ client }) => client.messages.map(({ params }) => params.progressToken))).toEqual([
      ['a'],
      ['b'],
    ]),
  )
  waits[0].abort.abort()
  await eventually(() => expect(w.events('s').filter((event) => event.cancelled)).toHaveLength(1))
  const region = (header?: string) =>
    hub
      .client('s')
      .modern('tools/call', { name: 'region', arguments: { region: 'eu' } }, { 'mcp-param-region': header })
  expect([(await region('eu')).status, (await region('us')).status, (await region()).status]).toEqual([
    200, 400, 400,
  ])
  expect(w.starts('s')).toHaveLength(1)
})

test('filters apply under the own names, however large the call', async ({ w }) => {
  const client = await (
    await startHub(w, [w.scripted('s', {}, { includeTools: ['echo', 'wipe'], excludeTools: ['wi*'] })])
  )
    .client('s')
    .open()
  expect((await client.request('tools/list')).result.tools.map(({ name }) => name)).toEqual(['echo'])
  for (const pad of ['', 'x'.repeat(100_000)])
    expect(await client.call('wipe', { pad })).toContain('is excluded')
  expect(w.received('s', 'tools/call')).toEqual([])
})

test("a silent session's processes end, an open stream prevents that, and the session lives on", async ({
  w,
}) => {
  const hub = await startHub(w, [w.scripted('s'), w.scripted('t')], ['--session-timeout', '0.02'])
  const [silent, gateway, listening] = [
    await hub.client('s').open(),
    await hub.client().open(),
    await hub.client('t').open(),
  ]
  void listening.listen()
  await Promise.all([listening.call('echo'), silent.call('echo'), gateway.call('mcp', { tool: 's__wipe' })])
  await eventually(() => expect(living(w)).toEqual([]))
  await sleep(500)
  expect(living(w, 't')).toHaveLength(1)
  expect(await silent.call('echo')).toMatch(/^{}\n.*was reset/)
  expect(await gateway.call('mcp', { tool: 's__wipe' })).toContain('state was reset')
})

test('a list change waits for the stream, a batch gets an array, and digits survive', async ({ w }) => {
  const client = await (await startHub(w, [w.scripted('s')])).client('s').open()
  await client.call('grow', { name: 'sprout' })
  void client.listen()
  await eventually(() => expect(client.notifications('notifications/tools/list_changed')).toHaveLength(1))
  expect(
    (await client.send(['a', 'b'].map((id) => ({ jsonrpc: '2.0', id, method: 'ping' })))).answer,
  ).toMatchObject([{ id: 'a' }, { id: 'b' }])
  const pretty =
    '{\r\n"jsonrpc":"2.0","id":9,"method":"tools/call",\n"params":{"name":"mirror","arguments":{"id":9007199254740993}}}'
  expect((await client.send(pretty)).raw).toContain('"arguments":{"id":9007199254740993}')
})

test('cancelling ends the response, and reaches a shared server under the id that it knows', async ({
  w,
}) => {
  const client = await (await startHub(w, [w.scripted('s', {}, { shared: true })])).client('s').open()
  const waiting = client.request('tools/call', { name: 'sleep', arguments: { ms: 60_000 } }, 'mine')
  await eventually(() => expect(w.received('s', 'tools/call')).toHaveLength(1))
  await client.send({ method: 'notifications/cancelled', params: { requestId: 'mine' } })
  expect(await waiting).toBeUndefined()
  await eventually(() =>
    expect(w.received('s', 'notifications/cancelled')[0].params.requestId).toBe(
      w.received('s', 'tools/call')[0].id,
    ),
  )
})

test('a remote server is relayed, also across its restart', async ({ w }) => {
  const server = await everythingOverHttp(w)
  const client = await (await startHub(w, [{ serverName: 'r', url: server.url }])).client('r').open()
  expect(await client.call('echo', { message: 'a' })).toBe('Echo: a')
  await server.stop()
  await eventually(async () =>
    expect(await client.call('echo', { message: 'b' })).toMatch(/cannot reach.*Nothing ran/),
  )
  await everythingOverHttp(w, server.port)
  expect(await Promise.all(['c', 'd'].map((message) => client.call('echo', { message })))).toEqual([
    expect.stringMatching(/^Echo: c\n\[Server "r" was restarted/),
    'Echo: d',
  ])
})

test('a modern remote server gets its mirrored headers', async ({ w }) => {
  const inner = await startHub(w, [sdkEntry(w, 'modern')], ['--no-auth'])
  const outer = await startHub(w, [{ serverName: 'r', url: `${inner.url}/s` }])
  const client = await negotiating(w, `${outer.url}/r`)
  await client.listTools()
  expect(textOf(await client.callTool({ name: 'region', arguments: { region: 'é u' } }))).toBe('é u')
})

test('only a shared eager server starts with the hub', async ({ w }) => {
  const hub = await startHub(w, [
    w.scripted('own', {}, { lifecycle: 'eager' }),
    w.scripted('s', {}, { lifecycle: 'eager', shared: true }),
  ])
  await eventually(() => expect(living(w)).toHaveLength(1))
  expect(w.starts('own')).toEqual([])
  await hub.client().open()
  await eventually(() => expect([living(w, 'own').length, w.starts('s').length]).toEqual([1, 1]))
})

test('an edit of the config reaches open sessions', async ({ w }) => {
  const entry = (MODE: string, fields = {}) => w.scripted('s', {}, { env: { MODE }, ...fields })
  const hub = await startHub(w, w.write('hub.json', { servers: [entry('old'), w.scripted('goes')] }))
  const [own, gateway, removed] = [
    await hub.client('s').open(),
    await hub.client().open(),
    await hub.client('goes').open(),
  ]
  await Promise.all([own.call('echo'), removed.call('echo')])
  w.write('hub.json', { servers: [entry('new', { excludeTools: ['wipe'] })] })
  await eventually(() => expect([...living(w), ...living(w, 'goes')]).toEqual([]))
  expect(await own.call('env', { name: 'MODE' })).toContain('"new"')
  expect(await own.call('wipe')).toContain('is excluded')
  expect(await gateway.call('mcp', { tool: 's__env', args: { name: 'MODE' } })).toContain('"new"')
})
