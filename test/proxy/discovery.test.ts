import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fixture, realServer } from '../support/paths.ts'
import { MODERN_META, type Peer, textOf } from '../support/peer.ts'
import { processTree } from '../support/processes.ts'
import { eventually, expect, test } from '../support/test.ts'
import { BRIEFLY, dormant, modern, untilStopped, visit, wrap } from './support.ts'

const LISTS = ['tools/list', 'prompts/list', 'resources/list', 'resources/templates/list']
const CHANGED = 'notifications/tools/list_changed'
const ACKNOWLEDGED = 'notifications/subscriptions/acknowledged'
const ALL_CHANGES = { toolsListChanged: true, promptsListChanged: true, resourcesListChanged: true }

async function legacyOpening(peer: Peer) {
  const probe = await modern(peer, 'server/discover', {}, 'probe')
  const greeting = await peer.initialize({ roots: { listChanged: true }, elicitation: { form: {}, url: {} } })
  const rest = [
    ...LISTS.map((method) => peer.request(method, {})),
    peer.request('ping'),
    peer.request('logging/setLevel', { level: 'info' }),
  ]
  return [probe, greeting, ...(await Promise.all(rest))]
}

test('server-everything answers the same directly, on a first run, and asleep', async ({ w }) => {
  const command = [process.execPath, realServer('everything')]
  const direct = await legacyOpening(w.peer(command))
  const first = wrap(w, command)
  expect(await legacyOpening(first)).toEqual(direct)
  await eventually(() => expect(processTree(first.pid)).toHaveLength(1))

  const later = wrap(w, command)
  expect(await legacyOpening(later)).toEqual(direct)
  later.send({ method: 'notifications/roots/list_changed' })
  later.send({ method: 'notifications/cancelled', params: { requestId: 0 } })
  await later.request('ping')
  expect(processTree(later.pid)).toHaveLength(1)

  expect((await later.call('get-sum', { a: 1, b: 2 })).content[0].text).toContain('is 3')
  await later.request('tools/list')
  expect(later.messages.filter(({ method }) => method?.endsWith('list_changed'))).toEqual([])
})

test('a modern server answers the same asleep, and its listen outlives its processes', async ({ w }) => {
  const command = [process.execPath, fixture('sdk-server.js'), 'both', w.path('s.log')]
  const opening = async (peer: Peer) => {
    const probe = await modern(peer, 'server/discover')
    void modern(peer, 'subscriptions/listen', { notifications: ALL_CHANGES }, 'listen')
    return [
      probe,
      await modern(peer, 'server/discover'),
      await modern(peer, 'tools/list'),
      peer.notifications(ACKNOWLEDGED),
    ]
  }
  const direct = await opening(w.peer(command))
  w.write('s.log', '')
  expect(await opening(wrap(w, command))).toEqual(direct)
  await untilStopped(w)
  const peer = wrap(w, command, BRIEFLY)
  expect(await opening(peer)).toEqual(direct)
  expect(w.starts('s')).toHaveLength(1)

  expect((await modern(peer, 'tools/call', { name: 'era' })).result.content[0].text).toBe('modern')
  await untilStopped(w)
  await modern(peer, 'tools/call', { name: 'grow' })
  await eventually(() =>
    expect(peer.notifications(CHANGED)).toMatchObject([
      { params: { _meta: { 'io.modelcontextprotocol/subscriptionId': 'listen' } } },
    ]),
  )
  expect(peer.notifications(ACKNOWLEDGED)).toHaveLength(1)
  expect(peer.messages.filter(({ id }) => id === 'listen')).toEqual([])
})

test('a listen with no probe before it needs one start, and a client may probe a dual server and fall back', async ({
  w,
}) => {
  const command = [process.execPath, fixture('sdk-server.js'), 'both', w.path('s.log')]
  const listener = wrap(w, command)
  void modern(listener, 'subscriptions/listen', { notifications: ALL_CHANGES })
  await eventually(() =>
    expect(listener.notifications(ACKNOWLEDGED)[0].params.notifications).toEqual({ toolsListChanged: true }),
  )
  await untilStopped(w)
  const peer = wrap(w, command)
  await modern(peer, 'server/discover')
  await peer.initialize()
  expect((await peer.call('era')).content[0].text).toBe('legacy')
})

test.for(['exit', 'silence', -32602])(
  'a server that meets a probe with %s is probed only once',
  async (onProbe, { w }) => {
    for (const launch of [1, 2]) {
      const peer = wrap(w, w.scriptedCommand('s', { onProbe }))
      const probe = modern(peer, 'server/discover')
      if (onProbe !== 'silence' || launch === 2) await probe
      await peer.initialize()
      expect(await peer.toolNames()).toContain('echo')
      expect(await probe).toHaveProperty('error')
      await peer.close()
    }
    expect(w.received('s', 'server/discover')).toHaveLength(1)
    expect(w.starts('s')).toHaveLength(onProbe === 'exit' ? 2 : 1)
  },
)

test('every page is read, and served as one, asleep and awake', async ({ w }) => {
  const tools = Array.from({ length: 10 }, (_, n) => ({
    name: `t${n}`,
    inputSchema: { type: 'object' },
    vendor: n,
  }))
  const peer = await dormant(w, { tools, pageSize: 3 })
  expect((await peer.request('tools/list')).result).toEqual({ tools })
  await peer.call('t0')
  expect((await peer.request('tools/list')).result).toEqual({ tools })
})

test('each revision, set of capabilities and directory has its own catalog', async ({ w }) => {
  const command = w.scriptedCommand('s')
  await visit(w, command, {}, { roots: {}, sampling: {} })
  await visit(w, command, {}, { sampling: {}, roots: {} })
  expect(w.starts('s')).toHaveLength(1)
  await visit(w, command)
  await visit(w, command, { cwd: w.path('home') })
  expect((await wrap(w, command).initialize({}, '2025-06-18')).result.protocolVersion).toBe('2025-06-18')
  expect(w.starts('s')).toHaveLength(4)
})

test('a variable that chooses the tools keeps its lists apart, and per-launch ones stop counting', async ({
  w,
}) => {
  const launch = async (env: object) => {
    const peer = wrap(w, w.scriptedCommand('s', { toolsFromEnv: 'GITHUB_TOOLSETS' }), [], {
      env: { GITHUB_TOOLSETS: 'a', ...env },
    })
    await modern(peer, 'server/discover')
    await peer.initialize()
    const names = await peer.toolNames()
    await peer.close()
    return names
  }
  for (const name of [...'abcd', ...'abcd']) expect(await launch({ GITHUB_TOOLSETS: name })).toEqual([name])
  for (const id of '12') await launch({ CLAUDE_CODE_SESSION_ID: id })
  expect(w.starts('s')).toHaveLength(4)
  for (const id of '12345') expect(await launch({ NEVER_HEARD_OF: id })).toEqual(['a'])
  expect(w.starts('s')).toHaveLength(7)
})

test('a stale catalog is corrected at wake, with one notification', async ({ w }) => {
  const toolsFile = w.write('tools.json', [{ name: 'a' }, { name: 'b' }])
  const peer = await dormant(w, { toolsFile }, BRIEFLY)
  w.write('tools.json', [{ name: 'b' }, { name: 'a' }])
  await peer.call('a')
  await untilStopped(w)
  expect(peer.notifications(CHANGED)).toEqual([])
  w.write('tools.json', [{ name: 'a' }, { name: 'c' }])
  expect(textOf(await peer.call('a'))).toMatch(/^Not run/)
  await peer.call('a')
  await untilStopped(w)
  expect(peer.notifications(CHANGED)).toHaveLength(1)
  expect(await visit(w, w.scriptedCommand('s', { toolsFile }))).toEqual(['a', 'c'])
  expect(w.starts('s')).toHaveLength(2)
})

test("a change that a call makes reaches this client, and not the next launch's catalog", async ({ w }) => {
  const peer = await dormant(w)
  await peer.call('notify', { method: CHANGED })
  await peer.call('grow', { name: 'sprout' })
  await eventually(() => expect(peer.notifications(CHANGED)).toHaveLength(1))
  expect(await peer.toolNames()).toContain('sprout')
  expect(await visit(w, w.scriptedCommand('s'))).not.toContain('sprout')
  expect(w.starts('s')).toHaveLength(1)
})

test('a secret in an answer reaches the client as it is, and not the cache', async ({ w }) => {
  const env = { API_TOKEN: 'sesame-1234' }
  for (const _launch of [1, 2]) {
    const peer = wrap(w, w.scriptedCommand('s', { instructions: 'Use %API_TOKEN%' }), [], { env })
    expect((await peer.initialize()).result.instructions).toBe('Use sesame-1234')
    await peer.close()
  }
  expect(w.starts('s')).toHaveLength(1)
  expect(
    readdirSync(w.cache)
      .map((name) => readFileSync(join(w.cache, name), 'utf8'))
      .join(),
  ).not.toContain('sesame')
})

test('an unwritable cache costs a start, never a failure', async ({ w }) => {
  const env = { LAZY_MCP_CACHE_DIR: join(w.write('file', ''), 'cache') }
  expect(await visit(w, w.scriptedCommand('s'), { env })).toContain('echo')
})

test('a server that has dropped the legacy era is not answered for any longer', async ({ w }) => {
  const launcher = w.write(
    'launch',
    `#!/bin/sh\nexec node ${fixture('sdk-server.js')} "$(cat eras)" s.log\n`,
    0o755,
  )
  w.write('eras', 'both')
  await visit(w, [launcher])
  w.write('eras', 'modern')
  const peer = wrap(w, [launcher])
  await peer.initialize()
  await expect(peer.call('era')).rejects.toThrow(/refused initialize.*Nothing ran/)
  expect((await wrap(w, [launcher]).initialize()).error.code).toBe(-32022)
  expect((await wrap(w, [launcher]).request('server/discover', { _meta: MODERN_META })).result).toBeDefined()
})

test('an empty list that may change is not believed', async ({ w }) => {
  const toolsFile = w.write('tools.json', [])
  await visit(w, w.scriptedCommand('s', { toolsFile }))
  w.write('tools.json', [{ name: 'a' }])
  expect(await visit(w, w.scriptedCommand('s', { toolsFile }))).toEqual(['a'])
})

test('an error in answer to a probe is stored only once initialize has worked', async ({ w }) => {
  for (const _launch of [1, 2])
    await modern(wrap(w, w.scriptedCommand('s', { onProbe: -32603 })), 'server/discover')
  expect(w.received('s', 'server/discover')).toHaveLength(2)
})

test('a variable that chooses only the resources keeps its lists apart', async ({ w }) => {
  const answers = {
    'resources/list': { resources: [{ uri: 'db://%DB%', name: 'db' }] },
    'resources/templates/list': { resourceTemplates: [] },
  }
  for (const DB of [...'abcd', 'a']) {
    const peer = wrap(w, w.scriptedCommand('s', { capabilities: { resources: {} }, answers }), [], {
      env: { DB },
    })
    await peer.initialize()
    expect((await peer.request('resources/list')).result.resources).toEqual([
      { uri: `db://${DB}`, name: 'db' },
    ])
    await peer.close()
  }
})
