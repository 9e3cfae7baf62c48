import { setTimeout as sleep } from 'node:timers/promises'
import { fixture, LAZY_MCP } from '../support/paths.ts'
import { textOf } from '../support/peer.ts'
import { isAlive } from '../support/processes.ts'
import { eventually, expect, test } from '../support/test.ts'

test('the four lifecycles start and stop as documented', async ({ w }) => {
  const names = ['lazy', 'lazy-keep-alive', 'eager', 'keep-alive']
  const peer = await w.serve({
    idleTimeout: 0.005,
    servers: [
      ...names.map((lifecycle) => w.scripted(lifecycle, {}, { lifecycle })),
      w.scripted('never', {}, { idleTimeout: 0 }),
      w.scripted('eager-idle', {}, { lifecycle: 'eager', idleTimeout: 0.005 }),
    ],
  })
  await eventually(() => expect(names.map((name) => w.starts(name).length)).toEqual([0, 0, 1, 1]))
  for (const name of ['never', ...names.toReversed()]) await peer.ask({ tool: `${name}__echo` })
  await eventually(() =>
    expect([...w.starts('lazy'), ...w.starts('eager-idle')].map(isAlive)).toEqual([false, false]),
  )
  expect(w.events('lazy').at(-1)).toEqual({ eof: true })
  expect(['never', ...names.slice(1)].flatMap((name) => w.starts(name)).map(isAlive)).toEqual([
    true,
    true,
    true,
    true,
  ])
})

test('concurrent first calls share one start', async ({ w }) => {
  const peer = await w.serve([w.scripted('s')])
  const pids = await Promise.all(
    Array.from({ length: 20 }, (_, n) => peer.ask({ tool: n % 2 ? 's__pid' : 'pid' })),
  )
  expect([...new Set(pids)]).toEqual(w.starts('s').map(String))
})

test('a new start waits until the old process has gone', async ({ w }) => {
  const peer = await w.serve([w.scripted('s', { stubborn: true }, { idleTimeout: 0.002, stateless: true })])
  await peer.ask({ tool: 's__pid' })
  await eventually(() => expect(w.events('s')).toContainEqual({ eof: true }))
  await peer.ask({ tool: 's__pid' })
  expect(isAlive(w.starts('s')[0])).toBe(false)
  const story = w
    .events('s')
    .filter((event) => !event.method)
    .map((event) => Object.keys(event)[0])
  expect(story.slice(0, 4)).toEqual(['started', 'eof', 'signal', 'started'])
})

test('progress reaches the caller, renews the timeout, and the server is not idle meanwhile', async ({
  w,
}) => {
  const peer = await w.serve([w.scripted('s', {}, { toolCallTimeoutMs: 1500, idleTimeout: 0.005 })])
  const params = { name: 'mcp', arguments: { tool: 's__sleep', args: { ms: 3000, steps: 15 } } }
  const [watched, unwatched] = await Promise.all([
    peer.request('tools/call', { ...params, _meta: { progressToken: 'mine' } }),
    peer.request('tools/call', params),
  ])
  expect([textOf(watched.result), textOf(unwatched.result)]).toEqual(['slept', 'slept'])
  expect(peer.notifications('notifications/progress').map(({ params }) => params)).toEqual(
    Array.from({ length: 15 }, (_, n) => ({ progressToken: 'mine', progress: n + 1, total: 15 })),
  )
})

test('a silent call times out, is cancelled, and says that it may have run', async ({ w }) => {
  const peer = await w.serve([w.scripted('s', { stderr: 'waiting for a lock' }, { toolCallTimeoutMs: 300 })])
  expect(await peer.ask({ tool: 's__sleep', args: { ms: 60_000 } })).toMatch(
    /timed out after 300 ms.*may have run.*waiting for a lock/s,
  )
  await eventually(() => expect(w.received('s', 'notifications/cancelled')).toHaveLength(1))
})

test.for([0, 90_000])("toolCallTimeoutMs: %i outlasts the SDK's minute", async (toolCallTimeoutMs, { w }) => {
  // In the gateway, a timer of one minute runs 100 times as fast.
  const fastClock = w.write(
    'clock.cjs',
    'const real = setTimeout; globalThis.setTimeout = (run, ms, ...rest) => real(run, ms === 60000 ? 600 : ms, ...rest)',
  )
  const config = w.config([w.scripted('s', {}, { toolCallTimeoutMs, startupTimeoutMs: 0 })])
  const peer = w.peer([LAZY_MCP[0], '-r', fastClock, LAZY_MCP[1], 'serve', '--config', config])
  await peer.initialize()
  expect(await peer.ask({ tool: 's__sleep', args: { ms: 1500 } })).toBe('slept')
})

test('cancellation reaches the server under its own id, and the late answer is dropped', async ({ w }) => {
  const peer = await w.serve([w.scripted('s')])
  peer.send({
    id: 'mine',
    method: 'tools/call',
    params: { name: 'mcp', arguments: { tool: 's__sleep', args: { ms: 1000 } } },
  })
  await eventually(() => expect(w.received('s', 'tools/call')).toHaveLength(1))
  peer.send({ method: 'notifications/cancelled', params: { requestId: 'mine' } })
  await eventually(() =>
    expect(w.received('s', 'notifications/cancelled')[0].params.requestId).toBe(
      w.received('s', 'tools/call')[0].id,
    ),
  )
  expect(await peer.ask({ tool: 's__sleep', args: { ms: 1100 } })).toBe('slept')
  expect(peer.messages.filter(({ id }) => id === 'mine')).toEqual([])
  expect(await peer.ask()).toContain('s: running')
})

test('cancelling during a start is not a failure, and the cancelled call never runs', async ({ w }) => {
  const peer = await w.serve([w.scripted('s', { waitsForFile: w.path('go') })])
  peer.send({ id: 'mine', method: 'tools/call', params: { name: 'mcp', arguments: { tool: 's__wipe' } } })
  await eventually(() => expect(w.starts('s')).toHaveLength(1))
  peer.send({ method: 'notifications/cancelled', params: { requestId: 'mine' } })
  await peer.ask()
  w.write('go', '')
  expect(await peer.ask({ tool: 's__echo' })).toBe('{}')
  expect(w.received('s', 'tools/call').map(({ params }) => params.name)).toEqual(['echo'])
})

test('a failed start is not retried during the backoff, except by connect', async ({ w }) => {
  const peer = await w.serve([w.scripted('s', { diesAtStart: 'no licence', unlessFile: w.path('fixed') })])
  await peer.ask({ tool: 's__echo' })
  w.write('fixed', '')
  expect(await peer.ask({ tool: 's__echo' })).toMatch(/no licence.*mcp\(\{"connect":"s"\}\)/s)
  expect(await peer.ask()).toMatch(/s: failed.*no licence/)
  expect(w.starts('s')).toHaveLength(1)
  expect(await peer.ask({ connect: 's' })).toContain('is running')
})

test('a failed start is retried after the backoff', async ({ w }) => {
  const peer = await w.serve({
    failureBackoffMs: 200,
    servers: [w.scripted('s', { diesAtStart: 'x', unlessFile: w.path('fixed') })],
  })
  await peer.ask({ tool: 's__echo' })
  w.write('fixed', '')
  await eventually(async () => expect(await peer.ask({ tool: 's__echo' })).toBe('{}'))
})

test('reconnect restarts an eager server in the background, up to maxAttempts', async ({ w }) => {
  const peer = await w.serve([
    w.scripted('s', {}, { lifecycle: 'eager', reconnect: { initialDelayMs: 10, maxAttempts: 2 } }),
  ])
  for (const count of [1, 2, 3]) {
    await eventually(async () => expect(await peer.ask()).toContain('s: running'))
    expect(w.starts('s')).toHaveLength(count)
    await peer.ask({ tool: 's__crash' })
  }
  expect(await peer.ask({ tool: 's__echo' })).toContain('crashed 3 times in a row')
  expect(await peer.ask({ connect: 's' })).toContain('is running')
})

test('a lazy server that crashed waits for its next call, unless reconnect is off', async ({ w }) => {
  const peer = await w.serve([
    w.scripted('on', {}, { reconnect: { initialDelayMs: 1 } }),
    w.scripted('off', {}, { reconnect: { enabled: false } }),
  ])
  for (const name of ['on', 'off']) await peer.ask({ tool: `${name}__crash` })
  await sleep(300)
  expect(w.starts('on')).toHaveLength(1)
  expect(await peer.ask({ tool: 'on__echo' })).toMatch(/^\{\}/)
  expect(await peer.ask({ tool: 'off__echo' })).toContain('reconnect.enabled is false')
})

test('failOnStartupError fails the load for what can be known without waking a server', async ({ w }) => {
  const serve = (entry: object) =>
    w.cli(['serve', '--config', w.config([{ ...entry, failOnStartupError: true }])])
  expect(await serve({ serverName: 's', command: 'no-such-program' })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('was not found'),
  })
  expect(await serve({ serverName: 's' })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('command is missing'),
  })
  expect(await serve(w.scripted('eager', { diesAtStart: 'no key' }, { lifecycle: 'eager' }))).toMatchObject({
    code: 1,
  })
  expect(await serve(w.scripted('lazy'))).toMatchObject({ code: 0 })
  expect(w.starts('lazy')).toEqual([])
})

test.for(['exit', 'silence', -32602])(
  'a server that meets a probe with %s connects, in one process',
  async (onProbe, { w }) => {
    expect(await (await w.serve([w.scripted('s', { onProbe })])).ask({ tool: 's__echo' })).toBe('{}')
    expect(w.starts('s')).toHaveLength(1)
  },
)

test('a modern-only server works in one process, and its ttlMs of 0 does not end laziness', async ({ w }) => {
  const servers = [
    {
      serverName: 'm',
      command: process.execPath,
      args: [fixture('sdk-server.js'), 'modern', w.path('m.log')],
    },
  ]
  const peer = await w.serve(servers)
  expect(await peer.ask({ tool: 'm__era' })).toBe('modern')
  expect(await peer.ask({ instructions: 'm' })).toBe('Ask for the era.')
  await peer.ask({ tool: 'm__grow' })
  await eventually(async () => expect(await peer.ask({ tool: 'm__grown' })).toBe('new'))
  expect(await (await w.serve(servers)).ask({ search: 'era' })).toMatch(/^m__era/)
  expect(w.starts('m')).toHaveLength(1)
})

test('a modern list with no ttlMs and a bad tool is taken', async ({ w }) => {
  const source = `require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
    const { id, method } = JSON.parse(line)
    const result = {
      'server/discover': { supportedVersions: ['2026-07-28'], capabilities: { tools: {} } },
      'tools/list': { tools: [{ name: 'untyped', inputSchema: {} }] },
      'tools/call': { content: [{ type: 'text', text: 'ran' }] },
    }[method]
    const error = { code: -32601, message: 'Method not found' }
    console.log(JSON.stringify({ jsonrpc: '2.0', id, ...(result ? { result: { resultType: 'complete', ...result } } : { error }) }))
  })`
  const peer = await w.serve([
    { serverName: 'm', command: process.execPath, args: [w.write('modern.cjs', source)] },
  ])
  expect(await peer.ask({ tool: 'm__untyped' })).toBe('ran')
})
