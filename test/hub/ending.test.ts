import { setTimeout as sleep } from 'node:timers/promises'
import { startHub } from '../support/hub.ts'
import { fixture } from '../support/paths.ts'
import { isAlive } from '../support/processes.ts'
import { eventually, expect, test } from '../support/test.ts'

const QUICK = ['--session-timeout', '0.01']

test('the processes of modern clients end after the session timeout too', async ({ w }) => {
  const args = [fixture('sdk-server.js'), 'modern', w.path('m.log')]
  const servers = [
    w.scripted('s', {}, { shared: true }),
    { serverName: 'm', command: process.execPath, args },
  ]
  const hub = await startHub(w, servers, QUICK)
  const long = await hub.client('s').modern('tools/call', { name: 'sleep', arguments: { ms: 3500 } })
  expect(long.raw).toContain('slept')
  expect((await hub.client('m').modern('tools/call', { name: 'era' })).raw).toContain('modern')
  await eventually(() => expect([...w.starts('s'), ...w.starts('m')].filter(isAlive)).toEqual([]))
})

test('a call that arrives while its server is being stopped runs in the next process', async ({ w }) => {
  const client = await (await startHub(w, [w.scripted('s')], QUICK)).client('s').open()
  const abort = new AbortController()
  const params = { name: 'sleep', arguments: { ms: 60_000 } }
  client.send({ id: 'left', method: 'tools/call', params }, {}, 'POST', abort.signal).catch(() => 'aborted')
  await eventually(() => expect(w.received('s', 'tools/call')).toHaveLength(1))
  abort.abort()
  await sleep(1200)
  expect(await client.call('sleep', { ms: 2500 })).toMatch(/^slept\n.*was reset/)
})

test('after an edit, calls in flight finish and new ones get the new entry', async ({ w }) => {
  const config = (MODE: string) => w.write('hub.json', { servers: [w.scripted('s', {}, { env: { MODE } })] })
  const hub = await startHub(w, config('old'))
  const client = await hub.client('s').open()
  const slow = client.call('sleep', { ms: 3000 })
  await eventually(() => expect(w.received('s', 'tools/call')).toHaveLength(1))
  config('new')
  await eventually(() => expect(hub.process.stderr).toContain('applied the edit'))
  expect(await client.call('env', { name: 'MODE' })).toContain('"new"')
  expect(await slow).toBe('slept')
})

test('an edit changes the tools that a shared server lists, and sessions are told of a filter', async ({
  w,
}) => {
  const config = (TOOLS: string, excludeTools: string[] = []) =>
    w.write('hub.json', {
      servers: [w.scripted('s', { toolsFromEnv: 'TOOLS' }, { env: { TOOLS }, shared: true, excludeTools })],
    })
  const hub = await startHub(w, config('a,b'))
  const client = await hub.client('s').open()
  const names = async () => (await client.request('tools/list')).result.tools.map(({ name }) => name)
  expect(await names()).toEqual(['a', 'b'])
  void client.listen()
  config('a,b', ['b'])
  await eventually(() => expect(client.notifications('notifications/tools/list_changed')).toHaveLength(1))
  config('c')
  await eventually(async () => expect(await names()).toEqual(['c']))
})

test.for([false, true])(
  'a client that vanishes with work open leaves no process, shared: %s',
  async (shared, { w }) => {
    const offer = {
      capabilities: { resources: { subscribe: true } },
      answers: { 'resources/list': { resources: [{ name: 'a', uri: 'a://a' }] }, 'resources/subscribe': {} },
    }
    const hub = await startHub(w, [w.scripted('s', offer, { shared, lifecycle: 'lazy-keep-alive' })], QUICK)
    const question = {
      method: 'elicitation/create',
      params: { message: '?', requestedSchema: { type: 'object', properties: {} } },
    }
    const [name, args] = shared ? ['sleep', { ms: 60_000 }] : ['ask', question]
    for (const server of ['s', undefined]) {
      const client = await hub.client(server).open({ elicitation: {} })
      const [abort, before] = [new AbortController(), w.received('s', 'tools/call').length]
      const params = server
        ? { name, arguments: args }
        : { name: 'mcp', arguments: { tool: `s__${name}`, args } }
      client
        .send({ id: 'left', method: 'tools/call', params }, {}, 'POST', abort.signal)
        .catch(() => 'aborted')
      await eventually(() => expect(w.received('s', 'tools/call')).toHaveLength(before + 1))
      expect(await client.request('resources/subscribe', { uri: 'a://a' })).toHaveProperty('result')
      abort.abort()
      await eventually(() => expect(w.starts('s').filter(isAlive)).toEqual([]))
      await sleep(1500)
      expect(w.starts('s').filter(isAlive)).toEqual([])
    }
  },
)

test('the gateway serves the modern era once a session has listed its servers in it', async ({ w }) => {
  const args = [fixture('sdk-server.js'), 'modern', w.path('m.log')]
  const hub = await startHub(w, [{ serverName: 'm', command: process.execPath, args }], QUICK)
  expect((await hub.client().modern('server/discover')).status).toBe(400)
  expect(await (await hub.client().open()).call('mcp', { tool: 'm__era' })).toBe('modern')
  const call = () => hub.client().modern('tools/call', { name: 'mcp', arguments: { tool: 'm__era' } })
  await eventually(async () => expect((await call()).raw).toContain('"modern"'))
})

test('ended sessions leave no memory behind while a shared server runs on', async ({ w }) => {
  const reporter = w.write(
    'heap.cjs',
    `process.on('SIGUSR2', () => { gc(); console.error('heap', process.memoryUsage().heapUsed) })`,
  )
  const env = { NODE_OPTIONS: `--expose-gc --require ${reporter}` }
  const hub = await startHub(w, [w.scripted('s', {}, { shared: true })], [], { env })
  await (await hub.client('s').open()).call('echo')
  const client = hub.client()
  const heapAfter = async (sessions: number) => {
    for (let n = 0; n < sessions; n++) {
      await (await client.open()).call('mcp', { tool: 's__echo' })
      await client.send(undefined, {}, 'DELETE')
    }
    const seen = hub.process.stderr.length
    hub.process.child.kill('SIGUSR2')
    return eventually(() => Number(/heap (\d+)\n/.exec(hub.process.stderr.slice(seen))![1]))
  }
  const before = await heapAfter(200)
  // A session that is kept holds about 35 KB.
  expect(((await heapAfter(200)) - before) / 200).toBeLessThan(12_000)
})

test('a server that an edit makes a legacy one is no longer served to modern clients', async ({ w }) => {
  const args = [fixture('sdk-server.js'), 'modern', w.path('m.log')]
  const hub = await startHub(
    w,
    w.write('hub.json', { servers: [{ serverName: 's', command: process.execPath, args }] }),
  )
  const probe = async () => (await hub.client('s').modern('server/discover')).status
  expect(await probe()).toBe(200)
  w.write('hub.json', { servers: [w.scripted('s')] })
  await eventually(() => expect(hub.process.stderr).toContain('applied the edit'))
  expect(await probe()).toBe(400)
})
