import { setTimeout as sleep } from 'node:timers/promises'
import { filesIn } from '../auth/support.ts'
import { listen } from '../support/http.ts'
import { HttpClient, startHub } from '../support/hub.ts'
import { describe, eventually, expect, test } from '../support/test.ts'

/** Turning it into text throws. */
const UNPRINTABLE = { toString: 1 }
const PAD = 'x'.repeat(70_000)
const BOTH_ERAS = {
  answers: { 'server/discover': { supportedVersions: ['2026-07-28'], capabilities: { tools: {} } } },
}
const line = (message: object) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`
const withinTime = (work: Promise<unknown>) => Promise.race([work, sleep(8000, 'no answer', { ref: false })])

describe.for([false, true])('shared: %s', (shared) => {
  test('odd messages from a server cost no call', async ({ w }) => {
    const hub = await startHub(w, [w.scripted('s', {}, { shared })])
    const odd = [
      line({}),
      line({ error: { code: -32700, message: 'Parse error' } }),
      line({ id: null, error: 5 }),
      line({ method: 5 }),
      line({ method: 'notifications/tasks/status', params: { taskId: UNPRINTABLE } }),
      ...['progress', 'cancelled', 'message', 'resources/updated'].flatMap((name) =>
        line({ method: `notifications/${name}`, params: [null] }),
      ),
      `{"jsonrpc":"2.0","method":"notifications/progress","params":{broken:"${PAD}"}}\n`,
    ]
    const [own, gateway] = [await hub.client('s').open(), await hub.client().open()]
    for (const text of odd) {
      const args = { text, answer: 'fine' }
      expect(await own.call('print', args)).toBe('fine')
      expect(await gateway.call('mcp', { tool: 's__print', args })).toBe('fine')
    }
  })

  test('odd requests are answered, and harm no other client', { timeout: 60_000 }, async ({ w }) => {
    const answers = { 'resources/subscribe': {}, 'resources/unsubscribe': {}, 'tasks/result': {} }
    const hub = await startHub(w, [w.scripted('s', { answers }, { shared, excludeTools: ['wipe'] })])
    const odd: [string, any][] = [
      ['tools/call', { name: UNPRINTABLE }],
      ['tools/call', { name: 'echo', requestState: UNPRINTABLE }],
      ['tools/call', { name: 'echo', _meta: 5 }],
      ['tools/call', { name: 'echo', _meta: { progressToken: {} } }],
      ['resources/subscribe', { uri: UNPRINTABLE }],
      ['resources/unsubscribe', { uri: UNPRINTABLE }],
      ['tasks/result', { taskId: UNPRINTABLE }],
      ['subscriptions/listen', { notifications: { resourceSubscriptions: [UNPRINTABLE] } }],
    ]
    for (const server of ['s', undefined]) {
      const client = await hub.client(server).open()
      for (const [method, params] of odd) {
        expect(await withinTime(client.send({ id: 1, method, params })), method).toHaveProperty(
          'answer.id',
          1,
        )
        if (method === 'subscriptions/listen') continue
        const modern = hub.client(server).modern(method, params, { 'mcp-name': 'echo' })
        expect(await withinTime(modern), method).toHaveProperty('answer.id', 1)
      }
      for (const extra of [{ id: 1.5 }, { id: 2, more: true }])
        expect(await withinTime(client.send({ method: 'ping', ...extra }))).toHaveProperty('answer.id')
    }
    expect(await (await hub.client('s').open()).call('echo')).toBe('{}')
  })
})

test('a large answer that is not JSON fails its own call', async ({ w }) => {
  const client = await (await startHub(w, [w.scripted('s', {}, { shared: true })])).client('s').open()
  const text = `{"jsonrpc":"2.0","id":$ID,"result":{},broken:"${PAD}"}\n`
  expect(await client.call('print', { text })).toContain('not valid JSON')
  expect(await client.call('echo')).toBe('{}')
})

test('a tool whose name is no text is left out of a filtered list', async ({ w }) => {
  const tools = [{ name: UNPRINTABLE }, { name: ['wipe'] }, null, { name: 'echo' }]
  const hub = await startHub(w, [w.scripted('s', { tools }, { excludeTools: ['wipe'] })])
  expect((await (await hub.client('s').open()).request('tools/list')).result.tools).toMatchObject([
    { name: 'echo' },
  ])
})

test('a server that ignores the probe is declined with 400', { timeout: 60_000 }, async ({ w }) => {
  const hub = await startHub(w, [w.scripted('s', { onProbe: 'silence' })])
  expect((await hub.client('s').modern('server/discover')).status).toBe(400)
})

test("one client's initialize cannot change the era for the modern ones", async ({ w }) => {
  const client = (await startHub(w, [w.scripted('s', BOTH_ERAS, { stateless: true })])).client('s')
  const { status } = await client.modern('initialize', { protocolVersion: '2025-11-25', capabilities: {} })
  expect((await client.modern('server/discover')).answer).toHaveProperty('result')
  expect(status).toBe(404)
})

test("a shared server's logs and notices reach no session, whatever it asks for", async ({ w }) => {
  const hub = await startHub(w, [w.scripted('s', {}, { shared: true })])
  const [curious, other] = [await hub.client('s').open(), await hub.client('s').open()]
  await curious.request('resources/subscribe', {})
  const waiting = curious.call('sleep', { ms: 1500 }, { 'io.modelcontextprotocol/logLevel': 'debug' })
  await expect.poll(() => w.received('s', 'tools/call'), { timeout: 10_000 }).toHaveLength(1)
  for (const method of ['notifications/message', 'notifications/tasks/status'])
    await other.call('notify', { method, params: { data: 'private' } })
  await waiting
  expect(JSON.stringify(curious.messages)).not.toContain('private')
})

test("a cancelled modern request's log does not reach the next one", async ({ w }) => {
  const hub = await startHub(w, [w.scripted('s', BOTH_ERAS, { stateless: true })])
  const _meta = { 'io.modelcontextprotocol/logLevel': 'debug' }
  const logged = async () => {
    const client = hub.client('s')
    await client.modern('tools/call', {
      name: 'notify',
      arguments: { method: 'notifications/message' },
      _meta,
    })
    return client.notifications('notifications/message').length
  }
  expect(await logged()).toBe(1)
  const abort = new AbortController()
  const call = { name: 'sleep', arguments: { ms: 60_000 }, _meta }
  hub
    .client('s')
    .modern('tools/call', call, {}, abort.signal)
    .catch(() => 'aborted')
  await expect.poll(() => w.received('s', 'tools/call'), { timeout: 10_000 }).toHaveLength(2)
  abort.abort()
  await expect.poll(() => w.received('s', 'notifications/cancelled'), { timeout: 10_000 }).toHaveLength(1)
  expect(await logged()).toBe(0)
})

test("a remote server's refusal does not repeat the entry's key", async ({ w }) => {
  const origin = await listen(w, ({ headers }, response) => {
    const error = { code: -32020, message: `bad key ${headers['x-api-key']}` }
    response.writeHead(400, { 'content-type': 'application/json' }).end(line({ id: null, error }))
  })
  const hub = await startHub(w, [
    { serverName: 'r', url: origin, headers: { 'x-api-key': 'sk-0123456789abcdef' } },
  ])
  const { raw } = await hub.client('r').initialize()
  expect(raw).toContain('bad key')
  expect(raw).not.toContain('0123456789')
})

test("the gateway hides a shared server's fetched secret", async ({ w }) => {
  w.write('key', 'fetched-0123456789')
  const tools = [{ name: 'refuse', description: 'Uses %KEY%' }]
  const hub = await startHub(w, [w.scripted('s', { tools }, { shared: true, envFrom: { KEY: 'cat key' } })])
  const client = await hub.client().open()
  const told = [
    await client.call('mcp', { describe: 's__refuse' }),
    await client.call('mcp', { tool: 's__refuse', args: { code: 1, message: 'bad %KEY%' } }),
  ]
  for (const text of told) expect(text).toContain('[hidden KEY]')
  expect(JSON.stringify(filesIn(w.cache))).not.toContain('0123456789')
})

test('a failure on either URL is logged, and shown on the dashboard until its entry is edited', async ({
  w,
}) => {
  const dying = (name: string) => w.scripted(name, { diesAtStart: `${name} has no luck` })
  const config = (b: object) =>
    w.write('hub.json', { servers: [dying('a'), b, w.scripted('c', { onProbe: 'exit' })] })
  const hub = await startHub(w, config(dying('b')))
  await (await hub.client().open()).call('mcp', { tool: 'a__echo' })
  await hub.client('b').initialize()
  await hub.client('c').modern('server/discover')
  const page = new HttpClient(hub.url.replace('/mcp', '/ui/state'))
  const errors = async () => (await page.send({})).answer.value.servers.map(({ error }) => error)
  const unlucky = (name: string) => expect.stringContaining(`${name} has no luck`)
  expect(await errors()).toEqual([unlucky('a'), unlucky('b'), undefined])
  await eventually(() => expect(hub.process.stderr).toMatch(/server "b" failed.*b has no luck/s))
  config(w.scripted('b'))
  await eventually(async () => expect(await errors()).toEqual([unlucky('a'), undefined, undefined]))
})
