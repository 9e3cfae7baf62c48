import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { toNodeHandler } from '@modelcontextprotocol/node'
import { createMcpHandler } from '@modelcontextprotocol/server'
import { createSdkServer } from '../fixtures/sdk-server.js'
import { everythingOverHttp, listen } from '../support/http.ts'
import { startHub } from '../support/hub.ts'
import { fixture, realServer } from '../support/paths.ts'
import { eventually, expect, test } from '../support/test.ts'
import type { Workspace } from '../support/workspace.ts'

const EVENTS = { 'content-type': 'text/event-stream' }

/** A legacy server with sessions, whose tools are ways to go wrong. */
async function faultyServer(w: Workspace, probeStatus: number | 'silence' = 400) {
  const state = {
    session: 0,
    closed: 0,
    resumed: { id: 0, times: 0 },
    /** The resumed connection that brings the answer. */
    answersAt: 0,
    seen: [] as any[],
    count: (method) => state.seen.filter((request) => request.method === method).length,
  }
  const origin = await listen(w, (request, response, body) => {
    const { id, method = request.method, params } = JSON.parse(body || '{}')
    const session = request.headers['mcp-session-id']
    if (request.url !== '/mcp') return response.writeHead(404).end('<html>Not here</html>')
    if (session && session !== String(state.session)) return response.writeHead(404).end()
    state.seen.push({ method, headers: request.headers })
    const json = {
      'content-type': 'application/json',
      'mcp-session-id': String(method === 'initialize' ? ++state.session : state.session),
    }
    const answer = (result) =>
      response.writeHead(200, json).end(JSON.stringify({ jsonrpc: '2.0', id, result }))
    const mirrored = `{"jsonrpc":"2.0","id":${id},"result":{"content":[],"structuredContent":${body}}}`
    const tools = {
      erase: () => answer({ content: [{ type: 'text', text: 'erased' }] }),
      hello: () => answer({ content: [{ type: 'text', text: 'hi' }] }),
      drop: () => response.writeHead(200, EVENTS).write(': open\n\n', () => response.destroy()),
      end: () => response.writeHead(200, EVENTS).end(': open\n\n'),
      charge: () => response.writeHead(400).end('Charged the card, but the yoga session is full'),
      garbage: () => response.writeHead(200, json).end('{"jsonrpc":"2.0","result":5}'),
      accepted: () => response.writeHead(202).end(),
      none: () => response.writeHead(200, json).end('[]'),
      otherId: () => response.writeHead(200, json).end('{"jsonrpc":"2.0","id":999,"result":{}}'),
      noId: () => response.writeHead(200, json).end('{"jsonrpc":"2.0","error":{"code":1,"message":"no"}}'),
      otherIdOpen: () =>
        response.writeHead(200, EVENTS).write('data: {"jsonrpc":"2.0","id":999,"result":{}}\n\n'),
      resumable() {
        state.resumed = { id, times: 0 }
        response.writeHead(200, EVENTS).end('id: e1\nretry: 5\ndata:\n\n')
      },
      silent: () =>
        response
          .on('close', () => state.closed++)
          .writeHead(200, EVENTS)
          .write(': open\n\n'),
      scoped: () =>
        response.writeHead(403, { 'www-authenticate': 'Bearer error="insufficient_scope"' }).end(),
      reset: () => response.destroy(),
      json: () => response.writeHead(200, json).end(mirrored),
      events: () =>
        response.writeHead(200, EVENTS).end(`id: 12345678901234567891\r\ndata: ${mirrored}\r\n\r\n`),
      denied: () => response.writeHead(401).end(`bad token ${request.headers.authorization?.split(' ')[1]}`),
    }
    if (request.headers['last-event-id'] === 'e1') {
      const late = {
        jsonrpc: '2.0',
        id: state.resumed.id,
        result: { content: [{ type: 'text', text: 'late' }] },
      }
      const isDue = ++state.resumed.times === state.answersAt
      return response.writeHead(200, EVENTS).end(isDue ? `data: ${JSON.stringify(late)}\n\n` : '')
    }
    if (method === 'server/discover')
      return probeStatus === 'silence' || response.writeHead(probeStatus).end()
    if (method === 'initialize')
      return answer({
        protocolVersion: '2025-06-18',
        capabilities: { tools: {} },
        serverInfo: { name: 'h', version: '1' },
      })
    if (method === 'tools/list')
      return answer({
        tools: Object.keys(tools).map((name) => ({
          name,
          annotations: name === 'erase' ? { destructiveHint: true } : {},
        })),
      })
    return method === 'tools/call'
      ? tools[params.name]()
      : response.writeHead(method === 'GET' ? 405 : 202).end()
  })
  return { state, origin, entry: { serverName: 'h', url: `${origin}/mcp` } }
}

test('a client searches for a tool and calls it on real server-everything, and its tools never change', async ({
  w,
}) => {
  const server = await everythingOverHttp(w)
  const peer = await w.serve([{ serverName: 'everything', url: server.url }])
  const listed = async () => JSON.stringify((await peer.request('tools/list')).result)
  const before = await listed()
  const [tool] = /^[\w-]+/.exec(await peer.ask({ search: 'sum of two numbers' }))!
  expect(await listed()).toBe(before)
  expect(await peer.ask({ tool, args: { a: 20, b: 22 } })).toBe('The sum of 20 and 22 is 42.')
  expect(await listed()).toBe(before)

  await server.stop()
  await eventually(async () =>
    expect(await peer.ask({ tool, args: { a: 1, b: 1 } })).toMatch(/cannot reach.*did not run/),
  )
  await everythingOverHttp(w, server.port)
  expect(await peer.ask({ tool, args: { a: 1, b: 2 } })).toMatch(/^The sum of 1 and 2 is 3\.\n.*restarted/)
})

test('a modern server gets mirrored headers, progress and cancellation', async ({ w }) => {
  const events: object[] = []
  const handler = toNodeHandler(
    createMcpHandler((context) => createSdkServer(context, (event) => events.push(event)), {
      legacy: 'reject',
    }),
  )
  const url = await listen(w, (request, response, body) =>
    handler(request, response, body ? JSON.parse(body) : undefined),
  )
  const peer = await w.serve([{ serverName: 'm', url }])
  expect(await peer.ask({ tool: 'm__era' })).toBe('modern')
  expect(await peer.ask({ tool: 'm__region', args: { region: 'eu' } })).toBe('eu')
  peer.send({
    id: 'w',
    method: 'tools/call',
    params: { name: 'mcp', arguments: { tool: 'm__wait' }, _meta: { progressToken: 1 } },
  })
  await eventually(() => expect(peer.notifications('notifications/progress')).toHaveLength(1))
  peer.send({ method: 'notifications/cancelled', params: { requestId: 'w' } })
  await eventually(() => expect(events).toEqual([{ cancelled: true }]))
})

test.for([400, 500, 'silence'] as const)(
  'a probe answered with %s falls back, and is not sent again',
  async (status, { w }) => {
    const { state, entry } = await faultyServer(w, status)
    for (const _launch of [1, 2]) expect(await (await w.serve([entry])).ask({ tool: 'h__hello' })).toBe('hi')
    expect(state.count('server/discover')).toBe(1)
  },
)

test('after a restart, twins that were sent together are all held, and their repeats share one new session', async ({
  w,
}) => {
  const { state, entry } = await faultyServer(w)
  const peer = await w.serve([entry])
  await peer.ask({ connect: 'h' })
  state.session += 100
  const answers = await Promise.all([1, 2, 3].map(() => peer.ask({ tool: 'h__hello' })))
  expect(answers).toEqual(Array(3).fill(expect.stringMatching(/^Not run/)))
  expect(await Promise.all([1, 2, 3].map(() => peer.ask({ tool: 'h__hello' })))).toEqual(['hi', 'hi', 'hi'])
  expect([state.count('initialize'), state.count('tools/call')]).toEqual([2, 3])
})

test('a tool that is marked destructive is not repeated on a new session', async ({ w }) => {
  const { state, entry } = await faultyServer(w)
  const peer = await w.serve([entry])
  await peer.ask({ tool: 'h__hello' })
  state.session += 100
  expect(await peer.ask({ tool: 'h__erase' })).toMatch(/^Not run.*state was reset/)
  expect([await peer.ask({ tool: 'h__erase' }), state.count('tools/call')]).toEqual(['erased', 2])
})

test('a 404 with no session is a wrong URL', async ({ w }) => {
  const { origin } = await faultyServer(w)
  expect(await (await w.serve([{ serverName: 'h', url: `${origin}/wrong` }])).ask({ connect: 'h' })).toMatch(
    /HTTP 404.*URL is wrong/,
  )
})

test.for([
  'drop',
  'end',
  'reset',
  'charge',
  'garbage',
  'accepted',
  'none',
  'otherId',
  'noId',
  'otherIdOpen',
  'resumable',
])('an exchange that goes wrong mid-call (%s) fails it once, and the next works', async (tool, { w }) => {
  const { state, entry } = await faultyServer(w)
  const peer = await w.serve([{ ...entry, toolCallTimeoutMs: 0 }])
  expect(await peer.ask({ tool })).toContain('may have run, and was not repeated')
  expect(await peer.ask({ tool: 'hello' })).toBe('hi')
  expect(state.count('tools/call')).toBe(2)
})

test('a stream is resumed from its last event, however often it is cut', async ({ w }) => {
  const { state, entry } = await faultyServer(w)
  state.answersAt = 3
  expect(await (await w.serve([entry])).ask({ tool: 'resumable' })).toBe('late')
})

test('the hub fails a call that is accepted and never answered', async ({ w }) => {
  const client = await (await startHub(w, [(await faultyServer(w)).entry])).client('h').open()
  expect(await client.call('accepted')).toMatch(/HTTP 202.*may have run/)
  expect(await client.call('hello')).toBe('hi')
})

test('a call that timed out is cancelled, and leaves no connection open', async ({ w }) => {
  const { state, entry } = await faultyServer(w)
  const peer = await w.serve([{ ...entry, toolCallTimeoutMs: 1000 }])
  expect(await peer.ask({ tool: 'silent' })).toContain('timed out')
  await eventually(() => expect([state.count('notifications/cancelled'), state.closed]).toEqual([1, 1]))
})

test('a key that lacks a scope is named as the cause, and the call did not run', async ({ w }) => {
  const peer = await w.serve([{ ...(await faultyServer(w)).entry, headers: { Authorization: 'Bearer k' } }])
  expect(await peer.ask({ tool: 'scoped' })).toMatch(/HTTP 403.*credentials.*did not run/)
})

test.for(['json', 'events'])('long numbers keep their digits in %s', async (tool, { w }) => {
  const peer = await w.serve([(await faultyServer(w)).entry])
  await peer.mcp({ tool, args: '{"id":9007199254740993}' })
  expect(peer.lines.at(-1)).toContain('"arguments":{"id":9007199254740993}')
})

test('headers are sent and never shown, and an idle session is ended', async ({ w }) => {
  const { state, entry } = await faultyServer(w)
  const peer = await w.serve([{ ...entry, headers: { Authorization: 'Bearer ${T}' }, idleTimeout: 0.005 }], {
    env: { T: 'sesame-1234' },
  })
  const answer = await peer.ask({ tool: 'denied' })
  expect(answer).toMatch(/HTTP 401 \(bad token \[hidden/)
  expect(answer).not.toContain('sesame')
  await eventually(() => expect(state.count('DELETE')).toBe(1))
  expect(new Set(state.seen.map(({ headers }) => headers.authorization))).toEqual(
    new Set(['Bearer sesame-1234']),
  )
})

test('a password in the URL becomes basic authentication, and is not shown in that form', async ({ w }) => {
  const { state, entry } = await faultyServer(w)
  const peer = await w.serve([{ ...entry, url: entry.url.replace('//', '//me:p%40ss@') }])
  expect(await peer.ask({ tool: 'hello' })).toBe('hi')
  expect(await peer.ask({ tool: 'denied' })).toContain('bad token [hidden url credentials]')
  expect(state.seen[0].headers.authorization).toBe(`Basic ${btoa('me:p@ss')}`)
})

test('headers do not follow a redirect to another origin', async ({ w }) => {
  const { state, entry } = await faultyServer(w)
  const url = await listen(w, (_request, response) => response.writeHead(307, { location: entry.url }).end())
  expect(
    await (await w.serve([{ serverName: 'h', url, headers: { 'X-Key': 'k' } }])).ask({ connect: 'h' }),
  ).toContain('redirect to another origin')
  expect(state.seen).toEqual([])
})

test('a redirect within the origin is followed', async ({ w }) => {
  const { entry } = await faultyServer(w)
  const origin = await listen(w, (request, response, body) =>
    request.url === '/old'
      ? response.writeHead(308, { location: '/mcp' }).end()
      : forward(entry.url, request, response, body),
  )
  expect(await (await w.serve([{ ...entry, url: `${origin}/old` }])).ask({ tool: 'hello' })).toBe('hi')
})

test.for([{ transport: 'sse' }, {}])(
  'real server-everything works over SSE with %j',
  async (fields, { w }) => {
    const child = spawn(
      process.execPath,
      ['--import', fixture('loopback-only.js'), realServer('everything'), 'sse'],
      {
        env: { ...w.env, PORT: '0' },
        stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      },
    )
    w.onDispose(() => child.kill('SIGKILL'))
    const [{ port }] = await once(child, 'message')
    for (const _launch of ['unknown era', 'known era']) {
      const peer = await w.serve([{ serverName: 'e', url: `http://127.0.0.1:${port}/sse`, ...fields }])
      expect(await peer.ask({ tool: 'e__get-sum', args: { a: 20, b: 22 } })).toBe(
        'The sum of 20 and 22 is 42.',
      )
    }
  },
)

/** A legacy SSE server, whose tools are ways to go wrong. */
async function faultySseServer(w: Workspace, endpoint = '/messages') {
  const seen: string[] = []
  let stream: any
  const url = await listen(w, (request, response, body) => {
    const { id, method = request.method, params } = JSON.parse(body || '{}')
    if (method === 'GET') {
      seen.push(method)
      stream = response.writeHead(200, EVENTS)
      return stream.write(`retry: 1\nevent: endpoint\ndata: ${endpoint}\n\n`)
    }
    if (request.url !== '/messages') return response.writeHead(405).end()
    seen.push(params?.name ?? method)
    if (params?.name === 'forgotten' && seen.filter((name) => name === 'forgotten').length === 1)
      return response.writeHead(404).end()
    response.writeHead(202).end()
    if (params?.name === 'drop') return stream.end()
    const results = {
      initialize: {
        protocolVersion: '2024-11-05',
        capabilities: { tools: {} },
        serverInfo: { name: 's', version: '1' },
      },
      'tools/list': {
        tools: ['mirror', 'drop', 'forgotten'].map((name) => ({ name, annotations: { readOnlyHint: true } })),
      },
    }
    const result =
      JSON.stringify(results[method]) ??
      `{"content":[{"type":"text","text":"hi"}],"structuredContent":${body}}`
    return (
      id === undefined ||
      stream.write(`data: {"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":${result}}\n\n`)
    )
  })
  return { seen, entry: { serverName: 's', url, toolCallTimeoutMs: 0 } }
}

test('an SSE stream that ends fails its call once, and the next call has a new session', async ({ w }) => {
  const { seen, entry } = await faultySseServer(w)
  const peer = await w.serve([entry])
  expect(await peer.ask({ tool: 'drop' })).toMatch(/closed its event stream.*may have run/)
  expect(await peer.ask({ tool: 'mirror', args: '{"id":9007199254740993}' })).toMatch(/^hi\n.*restarted/s)
  expect(peer.lines.at(-1)).toContain('"arguments":{"id":9007199254740993}')
  expect(await peer.ask({ tool: 'forgotten' })).toMatch(/^hi\n.*restarted/s)
  expect(seen.filter((name) => !name.includes('/')).join(' ')).toBe(
    'GET initialize drop GET initialize mirror forgotten GET initialize forgotten',
  )
})

test('the hub fails a call whose SSE stream ends, and opens a new session', async ({ w }) => {
  const client = await (await startHub(w, [(await faultySseServer(w)).entry])).client('s').open()
  expect(await client.call('drop')).toContain('closed its event stream')
  expect(await client.call('mirror')).toMatch(/^hi\n.*was restarted/)
})

test('over SSE, neither a redirect nor an endpoint takes headers to another origin', async ({ w }) => {
  const other = await faultyServer(w)
  const redirecting = await listen(w, (_, response) =>
    response.writeHead(307, { location: other.entry.url }).end(),
  )
  const fields = { transport: 'sse', headers: { 'X-Key': 'k' } }
  const peer = await w.serve([
    { ...(await faultySseServer(w, other.entry.url)).entry, ...fields },
    { serverName: 'r', url: redirecting, ...fields },
  ])
  expect(await peer.ask({ connect: 's' })).toContain('origin does not match')
  expect(await peer.ask({ connect: 'r' })).toContain('redirect to another origin')
  expect(other.state.seen).toEqual([])
})

async function forward(url: string, { method, headers }, response, body: string) {
  const session = headers['mcp-session-id']
  const answer = await fetch(url, {
    method,
    body: body || undefined,
    headers: session && { 'mcp-session-id': session },
  })
  response.writeHead(answer.status, Object.fromEntries(answer.headers)).end(await answer.text())
}

test.for(['HTTP_PROXY', 'http_proxy', 'ALL_PROXY'])(
  '%s is honoured, but never for loopback',
  async (name, { w }) => {
    const { entry } = await faultyServer(w)
    const asked = new Set<string>()
    // The name exists only at this proxy.
    const proxy = await listen(w, (request, response, body) => {
      asked.add(`${request.url} ${atob(request.headers['proxy-authorization']!.slice(6))}`)
      return forward(entry.url, request, response, body)
    })
    const peer = await w.serve([entry, { serverName: 'far', url: 'http://mcp.invalid/mcp' }], {
      env: { http_proxy: '', [name]: proxy.replace('http://', 'me:p%40ss@') },
    })
    expect([await peer.ask({ tool: 'h__hello' }), asked.size]).toEqual(['hi', 0])
    expect(await peer.ask({ tool: 'far__hello' })).toBe('hi')
    expect([...asked]).toEqual(['http://mcp.invalid/mcp me:p@ss'])
  },
)

test('HTTPS goes through a tunnel, and a refusing or mistyped proxy is named without its password', async ({
  w,
}) => {
  const asked: unknown[] = []
  const proxy = createServer().on('connect', (request, socket) => {
    asked.push([request.url, request.headers['x-key']])
    socket.end('HTTP/1.1 407 No\r\n\r\n')
  })
  await once(proxy.listen(0, '127.0.0.1'), 'listening')
  w.onDispose(() => proxy.close())
  const config = w.config([{ serverName: 'far', url: 'https://mcp.invalid', headers: { 'X-Key': 'k' } }])
  const connect = async (scheme) => {
    const env = { HTTPS_PROXY: `${scheme}://me:hunter22@127.0.0.1:${(proxy.address() as any).port}` }
    return (await w.cli(['connect', 'far', '--config', config], { env })).stderr
  }
  const errors = [await connect('http'), await connect('htp')]
  expect(errors).toEqual([
    expect.stringMatching(/the proxy refused.*407/),
    expect.stringContaining('HTTPS_PROXY is not the URL'),
  ])
  expect(errors.join()).not.toContain('hunter22')
  expect(asked).toEqual([['mcp.invalid:443', undefined]])
})
