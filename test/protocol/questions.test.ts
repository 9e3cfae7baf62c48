import { setTimeout as sleep } from 'node:timers/promises'
import { pathToFileURL } from 'node:url'
import { vi } from 'vitest'
import { everythingOverHttp } from '../support/http.ts'
import { LAZY_MCP, realEntry, realServer } from '../support/paths.ts'
import { MODERN_META, textOf } from '../support/peer.ts'
import { isAlive } from '../support/processes.ts'
import { describe, eventually, expect, test } from '../support/test.ts'
import { connect, ERAS, EVERYTHING, form, gatewayOver, PAIRS, sdkClient, whole } from './support.ts'

const ask = (question: object, more = {}) => ({ tool: 's__ask', args: { question, ...more } })

describe.for(PAIRS)('a $client client and a $server server', ({ client: era, server }) => {
  test('each kind of question is answered, and names its server', async ({ w }) => {
    const client = sdkClient(era, EVERYTHING)
    const seen: any[] = []
    client.setRequestHandler('elicitation/create', ({ params }) => {
      seen.push(params)
      return params.mode === 'url' ? { action: 'accept' } : { action: 'accept', content: { name: 'Ada' } }
    })
    client.setRequestHandler('sampling/createMessage', ({ params }) => ({
      model: 'm',
      role: 'assistant',
      content: { type: 'text', text: params.systemPrompt! },
    }))
    client.setRequestHandler('roots/list', () => ({ roots: [{ uri: 'file:///project' }] }))
    const mcp = await connect(w, client, [whole(w, 's', server)])
    const answer = async (question: object) => JSON.parse(await mcp(ask(question)))

    expect(await answer(form({ name: { type: 'string' }, age: { type: 'integer', default: 30 } }))).toEqual({
      action: 'accept',
      content: { name: 'Ada', age: 30 },
    })
    const page = { mode: 'url', message: 'Sign in', url: 'https://example.com/in' }
    expect(await answer({ method: 'elicitation/create', params: page })).toEqual({ action: 'accept' })
    expect(seen.map(({ message }) => message)).toEqual(['Server "s" asks: Who?', 'Server "s" asks: Sign in'])
    const params = { messages: [], maxTokens: 5, systemPrompt: 'Be brief.' }
    expect((await answer({ method: 'sampling/createMessage', params })).content.text).toBe(
      '(A request from the MCP server "s".)\nBe brief.',
    )
    expect(await answer({ method: 'roots/list' })).toEqual({ roots: [{ uri: 'file:///project' }] })
    expect((await client.readResource({ uri: 's://rooms/locked' })).contents).toMatchObject([
      { text: 'accept' },
    ])
  })

  test('only what the client can answer is declared', async ({ w }) => {
    const mcp = await connect(w, sdkClient(era, { elicitation: {}, experimental: { x: {} } }), [
      whole(w, 's', server, { lifecycle: 'eager' }),
    ])
    expect(JSON.parse(await mcp({ tool: 's__declared' }))).toEqual({ elicitation: { form: {} } })
  })

  test('a slow person neither times the call out nor lets the server stop', async ({ w }) => {
    const client = sdkClient(era, EVERYTHING)
    client.setRequestHandler('elicitation/create', () => sleep(3000, { action: 'decline' } as const))
    const mcp = await connect(w, client, [
      whole(w, 's', server, { toolCallTimeoutMs: 2000, idleTimeout: 0.001 }),
    ])
    expect(await mcp(ask(form()))).toBe('{"action":"decline"}')
    expect(w.starts('s')).toHaveLength(1)
    await eventually(() => expect(w.starts('s').filter(isAlive)).toEqual([]))
  })
})

test.for(ERAS)('the real filesystem server works in the roots of a %s client', async (era, { w }) => {
  const client = sdkClient(era, EVERYTHING)
  w.write('project/a.txt', 'a')
  client.setRequestHandler('roots/list', () => ({ roots: [{ uri: pathToFileURL(w.path('project')).href }] }))
  const mcp = await connect(w, client, [
    { serverName: 'fs', command: process.execPath, args: [realServer('filesystem')] },
  ])
  await eventually(async () =>
    expect(await mcp({ tool: 'fs__list_allowed_directories' })).toContain(w.path('project')),
  )
})

test('a question that nobody can answer is declined, and the model is told', async ({ w }) => {
  const peer = await w.serve([w.scripted('s')])
  const text = await peer.ask({ tool: 's__ask', args: form() })
  expect(text).toContain('"result":{"action":"decline"}')
  expect(text).toContain('That was declined: nobody here can answer it')
  expect(await peer.ask({ tool: 's__ask', args: { method: 'sampling/createMessage' } })).toContain('-32601')
})

test('a mode of elicitation that was not declared is an error', async ({ w }) => {
  const mcp = await connect(w, sdkClient('legacy', { elicitation: { form: {} } }), [w.scripted('s')])
  const params = { mode: 'url', message: 'Sign in', url: 'https://example.com/in' }
  expect(await mcp({ tool: 's__ask', args: { method: 'elicitation/create', params } })).toMatch(
    /-32602.*tried to ask the user to open a page/s,
  )
})

test("sampling with a server's own context does not get that of the others", async ({ w }) => {
  const client = sdkClient('legacy', { sampling: { context: {} } })
  client.setRequestHandler('sampling/createMessage', ({ params }) => ({
    model: 'm',
    role: 'assistant',
    content: { type: 'text', text: `context: ${params.includeContext}` },
  }))
  const mcp = await connect(w, client, [w.scripted('s')])
  const params = { messages: [], maxTokens: 5, includeContext: 'thisServer' }
  expect(await mcp({ tool: 's__ask', args: { method: 'sampling/createMessage', params } })).toContain(
    'context: none',
  )
})

test('a legacy client is asked between calls too, and its change of roots is passed on', async ({ w }) => {
  const peer = w.peer([...LAZY_MCP, 'serve', '--config', w.config([w.scripted('s')])])
  await peer.initialize(EVERYTHING)
  await peer.ask({ tool: 's__askLater', args: { method: 'elicitation/create' } })
  const { id } = await eventually(() => peer.notifications('elicitation/create')[0] ?? Promise.reject())
  peer.send({ id, result: { action: 'cancel' } })
  peer.send({ method: 'notifications/roots/list_changed' })
  await eventually(() => {
    expect(w.events('s').find((event) => event.result)?.result).toEqual({ action: 'cancel' })
    expect(w.received('s', 'notifications/roots/list_changed')).toHaveLength(1)
  })
})

test('a request state works once, for its own request, and an unanswered one does not delay the exit', async ({
  w,
}) => {
  const peer = w.peer([...LAZY_MCP, 'serve', '--config', w.config([w.scripted('s')])])
  const _meta = { ...MODERN_META, 'io.modelcontextprotocol/clientCapabilities': EVERYTHING }
  const call = (more = {}) =>
    peer.request('tools/call', { name: 'mcp', arguments: { tool: 's__ask', args: form() }, _meta, ...more })
  const first = (await call()).result
  const { requestState, inputRequests } = (await call({ requestState: first.requestState })).result
  expect(inputRequests).toEqual(first.inputRequests)
  const inputResponses = { [Object.keys(inputRequests)[0]]: { action: 'decline' } }
  expect((await call({ requestState, inputResponses, name: 'other' })).error.code).toBe(-32602)
  expect(textOf((await call({ requestState, inputResponses })).result)).toContain('decline')
  expect((await call({ requestState, inputResponses })).error.code).toBe(-32602)
  expect(w.received('s', 'tools/call')).toHaveLength(1)
  await call()
  expect(await peer.close()).toEqual([0, null])
})

describe('two conversations on one process', () => {
  function conversation(name: string, more = {}) {
    const asked: string[] = []
    const answer = async ({ params }) => asked.push(params.message) && { action: 'accept', content: { name } }
    return { asked, identity: {}, handlers: { capabilities: ['form'], answer }, ...more } as any
  }

  test('a legacy question goes to neither while both call, and to each in turn', async ({ w }) => {
    const gateway = gatewayOver(w, [w.scripted('s')])
    const leaving = new AbortController()
    const [a, b] = [conversation('a'), conversation('b', { signal: leaving.signal })]
    const put = async (caller) =>
      textOf((await gateway.handle({ tool: 's__ask', args: form() }, caller)).result)
    expect(await put(a)).toContain('"name":"a"')
    expect(await put(b)).toContain('"name":"b"')
    const long = gateway.handle({ tool: 's__sleep', args: { ms: 60_000 } }, b)
    await eventually(() => expect(w.received('s', 'tools/call')).toHaveLength(3))
    expect(await put(a)).toContain('another conversation is using the server too')
    leaving.abort()
    await long
    // The server may still be at work on the cancelled call.
    expect(await put(a)).toContain('"action":"decline"')
    expect([a.asked.length, b.asked.length]).toEqual([1, 1])
  })

  const LATE = JSON.stringify({ jsonrpc: '2.0', id: 'late', ...form() })
  const answerToLate = (w) => eventually(() => w.events('s').find(({ id }) => id === 'late').result)

  test("a legacy question just after another's finished call reaches its own caller", async ({ w }) => {
    const gateway = gatewayOver(w, [w.scripted('s')])
    const [a, b] = [conversation('a'), conversation('b')]
    await gateway.handle({ tool: 's__echo' }, a)
    const { result } = await gateway.handle({ tool: 's__ask', args: form() }, b)
    expect([a.asked, textOf(result)]).toEqual([[], expect.stringContaining('"name":"b"')])
  })

  test('a call that finished while its neighbour was asked leaves nobody in doubt', async ({ w }) => {
    const gateway = gatewayOver(w, [w.scripted('s')])
    const text = '{"jsonrpc":"2.0","id":$ID,"result":{"content":[]}}\n'
    const answer = async () => {
      w.write('go', '')
      await neighbour
      return { action: 'cancel' }
    }
    const a = conversation('a', { handlers: { capabilities: ['form'], answer } })
    const neighbour = gateway.handle({ tool: 's__print', args: { text, afterFile: w.path('go') } }, a)
    await eventually(() => expect(w.received('s', 'tools/call')).toHaveLength(1))
    await gateway.handle({ tool: 's__ask', args: form() }, a)
    const { result } = await gateway.handle({ tool: 's__ask', args: form() }, conversation('b'))
    expect(textOf(result)).toContain('"name":"b"')
  })

  test('a server that has asked outside a call is trusted only with one conversation', async ({ w }) => {
    const gateway = gatewayOver(w, [w.scripted('s')])
    const [a, b] = [conversation('a'), conversation('b')]
    const put = async (caller) =>
      textOf((await gateway.handle({ tool: 's__ask', args: form() }, caller)).result)
    expect(await put(a)).toContain('"name":"a"')
    await gateway.handle(
      { tool: 's__print', args: { text: `${LATE}\n`, answer: 'done', afterFile: w.path('go') } },
      a,
    )
    w.write('go', '')
    expect(await answerToLate(w)).toEqual({ action: 'decline' })
    expect(await put(a)).toContain('"name":"a"')
    vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 3_600_000)
    w.onDispose(() => vi.restoreAllMocks())
    expect(await put(b)).toContain('"action":"decline"')
  })

  test('over HTTP, a legacy question finds its own by the stream that it came on', async ({ w }) => {
    const { url } = await everythingOverHttp(w)
    const gateway = gatewayOver(w, [{ serverName: 'e', url }])
    const names = ['c0', 'c1', 'c2', 'c3']
    const answers = await Promise.all(
      names.map((name) => gateway.handle({ tool: 'e__trigger-elicitation-request' }, conversation(name))),
    )
    expect(answers.map(({ result }) => /"name": "(\w+)"/.exec(textOf(result))?.[1])).toEqual(names)
  })

  test('a modern question always finds its own', async ({ w }) => {
    const gateway = gatewayOver(w, [whole(w, 's', 'modern')])
    const names = Array.from({ length: 20 }, (_, n) => `c${n}`)
    const answers = await Promise.all(
      names.map((name, n) => gateway.handle(ask(form(), { afterMs: 40 - 2 * n }), conversation(name))),
    )
    expect(answers.map(({ result }) => JSON.parse(textOf(result)).content.name)).toEqual(names)
  })

  const inWorkspace = (w, name: string, more = {}) => {
    w.write(`${name}/file`, name)
    const handlers = { capabilities: ['roots'], roots: [{ uri: pathToFileURL(w.path(name)).href }] }
    return conversation(name, { handlers, ...more })
  }

  test('calls from two workspaces take turns, each with its own roots', async ({ w }) => {
    const gateway = gatewayOver(w, [w.scripted('s', { asksAtStart: 'roots/list' })])
    const [a, b] = [inWorkspace(w, 'a'), inWorkspace(w, 'b')]
    const callers = [a, b, b, a, b, a, a]
    const answers = await Promise.all(
      callers.map((caller) => gateway.handle({ tool: 's__ask', args: { method: 'roots/list' } }, caller)),
    )
    expect(answers.map(({ result }) => JSON.parse(textOf(result)).result.roots)).toEqual(
      callers.map(({ handlers }) => handlers.roots),
    )
  })

  test('a call that gets no turn, or is cancelled first, does not run', async ({ w }) => {
    const gateway = gatewayOver(w, [
      w.scripted('s', { asksAtStart: 'roots/list' }, { toolCallTimeoutMs: 2000 }),
    ])
    const leaving = new AbortController()
    const [a, b] = ['a', 'b'].map((name) => inWorkspace(w, name, { signal: leaving.signal }))
    const long = gateway.handle({ tool: 's__sleep', args: { ms: 60_000, steps: 600 } }, a)
    await eventually(() => expect(w.received('s', 'tools/call')).toHaveLength(1))
    const put = async () => textOf((await gateway.handle({ tool: 's__echo' }, b)).result)
    expect(await put()).toMatch(/another workspace.*did not run/)
    const cancelled = put()
    await sleep(100)
    leaving.abort()
    await long
    expect([await cancelled, w.received('s', 'tools/call').length]).toEqual(['The call was cancelled.', 1])
  })

  test('a call whose server died while it waited for its turn is known not to have run', async ({ w }) => {
    const gateway = gatewayOver(w, [w.scripted('s', { asksAtStart: 'roots/list' })])
    const long = gateway.handle({ tool: 's__sleep', args: { ms: 60_000 } }, inWorkspace(w, 'a'))
    await eventually(() => expect(w.received('s', 'tools/call')).toHaveLength(1))
    const waiting = gateway.handle({ tool: 's__wipe' }, inWorkspace(w, 'b'))
    await sleep(100)
    process.kill(w.starts('s')[0], 'SIGKILL')
    expect(textOf((await long).result)).toContain('may have run')
    expect(textOf((await waiting).result)).toMatch(/SIGKILL.*did not run/)
  })

  test('the filesystem server is given the roots of each in turn', async ({ w }) => {
    const gateway = gatewayOver(w, [
      { serverName: 'fs', command: process.execPath, args: [realServer('filesystem')] },
    ])
    for (const name of ['a', 'b', 'a']) {
      await eventually(async () => {
        const { result } = await gateway.handle(
          { tool: 'fs__list_allowed_directories' },
          inWorkspace(w, name),
        )
        expect(textOf(result).split('\n').slice(1)).toEqual([w.path(name)])
      })
    }
  })
})

test('a catalog is for what was declared, but a terminal takes any', async ({ w }) => {
  const servers = [{ ...realEntry('everything'), serverName: 'e' }, w.scripted('s')]
  const search = { search: '', server: 'e' }
  const able = await connect(w, sdkClient('legacy', { elicitation: {} }), servers)
  await able({ search: 'echo' })
  expect(await able(search)).toContain('e__trigger-elicitation-request')
  const config = w.config(servers)
  expect((await w.cli(['search', 'wipe', '--config', config])).stdout).toContain('s__wipe')
  expect((await w.cli(['status', '--config', config])).stdout).not.toContain('never')
  expect(w.starts('s')).toHaveLength(1)
  const plain = await connect(w, sdkClient('legacy'), servers)
  expect(await plain(search)).not.toContain('e__trigger-elicitation-request')
})
