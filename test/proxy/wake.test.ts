import { setTimeout as sleep } from 'node:timers/promises'
import { realServer } from '../support/paths.ts'
import { textOf } from '../support/peer.ts'
import { isAlive } from '../support/processes.ts'
import { describe, eventually, expect, test } from '../support/test.ts'
import type { Workspace } from '../support/workspace.ts'
import { BRIEFLY, dormant, untilStopped, visit, wrap } from './support.ts'

const SUBSCRIBABLE = {
  answers: { 'resources/subscribe': {}, 'resources/unsubscribe': {}, 'logging/setLevel': {} },
}

/** Well past both the brief idle timeout and the stop after discovery. */
async function expectStillRunning(w: Workspace) {
  await sleep(2300)
  expect(w.starts('s').map(isAlive).at(-1)).toBe(true)
}

test('a wake replays the handshake, the log level and the subscriptions, and the client sees none of it', async ({
  w,
}) => {
  const peer = await dormant(w, SUBSCRIBABLE)
  await peer.request('logging/setLevel', { level: 'debug' })
  expect((await peer.request('logging/setLevel', { level: 'loud' })).error.code).toBe(-32602)
  peer.send({ method: 'notifications/vendor' })
  await peer.request('ping')
  expect(w.starts('s')).toEqual([])
  await peer.request('resources/subscribe', { uri: 'a://b' })
  expect(w.received('s', 'notifications/vendor')).toHaveLength(1)
  await expect(peer.call('crash')).rejects.toThrow(/exited with code 3.*may have run.*boom/s)
  w.write('s.log', '')
  const seen = peer.messages.length
  await peer.call('echo')
  expect(w.events('s').slice(1)).toMatchObject([
    { method: 'initialize', params: { clientInfo: { name: 'test' } } },
    { method: 'notifications/initialized' },
    { method: 'logging/setLevel', params: { level: 'debug' } },
    { method: 'tools/list' },
    { method: 'resources/subscribe', params: { uri: 'a://b' } },
    { method: 'tools/call' },
  ])
  // The resource may have changed while no server ran. The call does not wait for that news.
  await eventually(() => expect(peer.messages.length).toBeGreaterThan(seen + 1))
  const received = peer.messages.slice(seen).map(({ method }) => method ?? 'answer')
  expect(received.sort()).toEqual(['answer', 'notifications/resources/updated'])
})

test('payloads pass byte for byte, and 1 and "1" are different ids', async ({ w }) => {
  const peer = await dormant(w)
  const line = (id: string) =>
    `{"jsonrpc":"2.0", "vendor":1.0,"id":${id},"method":"tools/call","params":{"name":"mirror","arguments":{"2":9007199254740993,"1":"\\u00e9"}}}`
  peer.send(line('7'))
  peer.send(line('"7"'))
  await Promise.all([peer.answerTo(7), peer.answerTo('7')])
  expect(peer.lines.at(-2)).toContain(`"structuredContent":${line('7')}}}`)
  expect(peer.lines.at(-1)).toContain(`"structuredContent":${line('"7"')}}}`)
})

test('roots, sampling and elicitation work on real server-everything', async ({ w }) => {
  const command = [process.execPath, realServer('everything')]
  const capabilities = { roots: {}, sampling: {}, elicitation: {} }
  await visit(w, command, {}, capabilities)
  const peer = wrap(w, command)
  const replies = {
    'roots/list': { roots: [{ uri: 'file:///my-root' }] },
    'sampling/createMessage': { role: 'assistant', model: 'm', content: { type: 'text', text: 'my-sample' } },
    'elicitation/create': { action: 'decline' },
  }
  peer.onMessage = ({ id, method }) => replies[method] && peer.send({ id, result: replies[method] })
  await peer.initialize(capabilities)
  expect(textOf(await peer.call('get-roots-list'))).toContain('my-root')
  expect(textOf(await peer.call('trigger-sampling-request', { prompt: 'hi' }))).toContain('my-sample')
  expect(textOf(await peer.call('trigger-elicitation-request'))).toContain('decline')
})

test('real server-filesystem has its roots before the first call, on a first run and at a wake', async ({
  w,
}) => {
  const path = w.write('project/a.txt', 'inside a root')
  for (const _launch of [1, 2]) {
    const peer = wrap(w, [process.execPath, realServer('filesystem'), w.path('home')])
    peer.onMessage = ({ id, method }) =>
      method === 'roots/list' &&
      peer.send({ id, result: { roots: [{ uri: `file://${w.path('project')}` }] } })
    await peer.initialize({ roots: {} })
    await peer.toolNames()
    expect(textOf(await peer.call('read_text_file', { path }))).toBe('inside a root')
    await peer.close()
  }
})

test('a tool that arrives after the handshake is stored, and its first call waits for it', async ({ w }) => {
  const command = w.scriptedCommand('s', { tools: [{ name: 'early' }], lateTool: 'late' })
  await wrap(w, command).initialize()
  await untilStopped(w)
  const peer = wrap(w, command)
  await peer.initialize()
  expect(await peer.toolNames()).toEqual(['early', 'late'])
  expect(textOf(await peer.call('late'))).toBe('s ran late')
  await peer.toolNames()
  expect(peer.notifications('notifications/tools/list_changed')).toEqual([])
})

test('a question during the start is answered, on a first run and at a wake', async ({ w }) => {
  for (const _launch of [1, 2]) {
    const peer = wrap(w, w.scriptedCommand('s', { asksAtStart: 'roots/list' }))
    peer.onMessage = ({ id, method }) => method === 'roots/list' && peer.send({ id, result: { roots: [] } })
    await peer.initialize()
    await peer.call('echo')
    await peer.close()
  }
  expect(w.events('s').flatMap((event) => event.answered ?? [])).toEqual(
    Array(2).fill({ jsonrpc: '2.0', id: 0, result: { roots: [] } }),
  )
})

test("a late reply to a dead process's question does not reach its successor", async ({ w }) => {
  const peer = await dormant(w)
  await peer.call('askLater', { method: 'roots/list' })
  await peer.call('crash').catch(() => 'expected')
  const asking = peer.call('ask', { method: 'roots/list' })
  await eventually(() => expect(peer.notifications('roots/list')).toHaveLength(2))
  const [old, current] = peer.notifications('roots/list')
  expect(peer.notifications('notifications/cancelled')).toMatchObject([{ params: { requestId: old.id } }])
  peer.send({ id: old.id, result: { for: 'old' } })
  peer.send({ id: current.id, result: { for: 'current' } })
  expect(textOf(await asking)).toContain('"for":"current"')
})

test('a cancelled request reaches the server only if the request did', async ({ w }) => {
  const peer = await dormant(w, {}, BRIEFLY)
  const call = (id: string) =>
    JSON.stringify({
      jsonrpc: '2.0',
      id,
      method: 'tools/call',
      params: { name: 'sleep', arguments: { ms: 60_000 } },
    })
  const cancel = (requestId: string) =>
    JSON.stringify({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId } })
  peer.send([call('queued'), cancel('queued'), call('sent')].join('\n'))
  await eventually(() => expect(w.received('s', 'tools/call')).toMatchObject([{ id: 'sent' }]))
  peer.send(cancel('sent'))
  await untilStopped(w)
  expect(w.received('s', 'notifications/cancelled')).toMatchObject([{ params: { requestId: 'sent' } }])
  expect(peer.messages.filter(({ id }) => typeof id === 'string')).toEqual([])
})

describe('the idle rule', () => {
  test('by default, a server that ran a tool is not stopped', async ({ w }) => {
    await (await dormant(w)).call('echo')
    await expectStillRunning(w)
  })

  test('with a timeout it stops, pings do not prevent that, and it wakes cleanly', async ({ w }) => {
    const peer = await dormant(w, {}, BRIEFLY)
    expect(textOf(await peer.call('sleep', { ms: 600 }))).toBe('slept')
    await eventually(async () => {
      await peer.request('ping')
      expect(w.starts('s').map(isAlive)).toEqual([false])
    })
    expect(textOf(await peer.call('pid')).split('\n')[0]).toBe(String(w.starts('s')[1]))
  })

  test("the server's pings do not keep it running", async ({ w }) => {
    const peer = await dormant(w, { pingsEveryMs: 50 }, BRIEFLY)
    peer.onMessage = ({ id, method }) => method === 'ping' && peer.send({ id, result: {} })
    await peer.call('echo')
    await untilStopped(w)
  })

  test('a first run is not stopped while a person is being asked', async ({ w }) => {
    await wrap(w, w.scriptedCommand('s', { asksAfterHandshake: 'elicitation/create' })).initialize()
    await expectStillRunning(w)
  })

  test('nothing stops during a subscription', async ({ w }) => {
    const peer = await dormant(w, SUBSCRIBABLE, BRIEFLY)
    await peer.request('resources/subscribe', { uri: 'a://b' })
    await expectStillRunning(w)
    await peer.request('resources/unsubscribe', { uri: 'a://b' })
    await untilStopped(w)
  })

  test("nothing stops during the server's own question", async ({ w }) => {
    const peer = await dormant(w, {}, BRIEFLY)
    await peer.call('askLater', { method: 'elicitation/create' })
    await expectStillRunning(w)
    peer.send({ id: peer.notifications('elicitation/create')[0].id, result: {} })
    await untilStopped(w)
  })

  test('a task that the server no longer knows does not keep it running', async ({ w }) => {
    const peer = await dormant(w, { onProbe: -32602 }, BRIEFLY)
    await peer.call('reply', { result: { task: { taskId: 't', status: 'working' } } })
    expect((await peer.request('tasks/get', { taskId: 't' })).error.code).toBe(-32602)
    await untilStopped(w)
  })

  test.for([
    ['a legacy task', { task: { taskId: 't', status: 'completed', ttl: 600_000 } }, 'tasks/result', {}],
    [
      'a modern task',
      { resultType: 'task', taskId: 't', status: 'working' },
      'tasks/get',
      { taskId: 't', status: 'completed', result: {} },
    ],
    ['a wait for input', { resultType: 'input_required', requestState: 'r' }, 'prompts/get', {}],
  ] as const)('nothing stops during %s', async ([, result, method, closing], { w }) => {
    const peer = await dormant(w, { answers: { [method]: closing } }, BRIEFLY)
    await peer.call('reply', { result })
    await expectStillRunning(w)
    await peer.request(method, { taskId: 't', requestState: 'r' })
    await untilStopped(w)
  })
})
