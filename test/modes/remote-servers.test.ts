// Remote servers as they are found in the field.
import type { IncomingMessage, ServerResponse } from 'node:http'
import { setTimeout as sleep } from 'node:timers/promises'
import { listen } from '../support/http.ts'
import { eventually, expect, test } from '../support/test.ts'
import type { Workspace } from '../support/workspace.ts'
import { inModes } from './modes.ts'

type Front = (method: string, request: IncomingMessage, response: ServerResponse, id: unknown) => unknown

const JSON_TYPE = { 'content-type': 'application/json' }

/** A legacy server with sessions. `front` sees each request first, and answers it if it returns something. */
async function remote(w: Workspace, front: Front = () => {}) {
  const state = { session: 0, calls: 0, streams: new Set<ServerResponse>(), seen: [] as string[] }
  const url = await listen(w, (request, response, body) => {
    const { id, method = request.method, params } = JSON.parse(body || '{}')
    state.seen.push(method)
    if (front(method, request, response, id)) return
    if (method === 'GET') {
      state.streams.add(response.on('close', () => state.streams.delete(response)))
      return response.writeHead(200, { 'content-type': 'text/event-stream' }).write(': open\n\n')
    }
    if (id === undefined) return response.writeHead(202).end()
    const results = {
      initialize: () => ({
        protocolVersion: params.protocolVersion,
        capabilities: { tools: {} },
        serverInfo: { name: 'r', version: String(++state.session) },
      }),
      'tools/list': () => ({
        tools: [{ name: 'count', inputSchema: { type: 'object' }, annotations: { readOnlyHint: true } }],
      }),
      'tools/call': () => ({ content: [{ type: 'text', text: `call ${++state.calls}` }] }),
    }
    const result = results[method]?.()
    if (!result) return response.writeHead(400).end()
    response
      .writeHead(200, { ...JSON_TYPE, 'mcp-session-id': String(state.session) })
      .end(JSON.stringify({ jsonrpc: '2.0', id, result }))
  })
  const count = (method: string) => state.seen.filter((other) => other === method).length
  return { state, count, entry: { serverName: 'db', url } }
}

const refusal = (id: unknown, message: string) =>
  JSON.stringify({ jsonrpc: '2.0', id, error: { code: -32000, message } })

/** How servers answer for a session that they do not know, and whether that shows that the call did not run. */
const STALE: Record<string, [(response: ServerResponse, id: unknown) => unknown, boolean]> = {
  400: [(response) => response.writeHead(400, JSON_TYPE).end(refusal(null, 'No active session')), true],
  403: [
    (response, id) =>
      response.writeHead(403, JSON_TYPE).end(refusal(id, 'Mcp-Session-Id principal mismatch')),
    true,
  ],
  410: [(response) => response.writeHead(410).end(), true],
  503: [(response) => response.writeHead(503).end('Session is gone'), false],
  200: [(response, id) => response.writeHead(200, JSON_TYPE).end(refusal(id, 'Session not found')), false],
}

inModes(
  ({ hasConfig }) => hasConfig,
  (mode) => {
    test.concurrent('a server with one session for life keeps it, and has no connection while it is unused', async ({
      w,
    }) => {
      const { state, count, entry } = await remote(
        w,
        (method, _, response, id) =>
          method === 'initialize' &&
          state.session > 0 &&
          response.writeHead(400).end(refusal(id, 'Server already initialized')),
      )
      const client = await mode.open(w, entry)
      if (mode.isGateway) await client.request('tools/call', { name: 'mcp', arguments: { search: 'count' } })
      await eventually(() => expect([count('GET'), state.streams.size]).toEqual([1, 0]))
      expect(await client.call('count')).toBe('call 1')
      await eventually(() => expect(state.streams.size).toBe(1))
      expect([count('initialize'), count('DELETE')]).toEqual([1, 0])
    })

    test.concurrent('a cookie pins the session to its replica, and is neither shown nor stored', async ({
      w,
    }) => {
      const pin = 'replica-one-0123456789'
      let refusesCalls = false
      const { entry } = await remote(w, (method, { headers }, response) => {
        if (!headers['mcp-session-id'])
          return void response.setHeader('set-cookie', `route=${pin}; Path=/; HttpOnly`)
        if (headers.cookie !== `own=1; route=${pin}`) return response.writeHead(404).end()
        return refusesCalls && method === 'tools/call' && response.writeHead(500).end(`bad ${headers.cookie}`)
      })
      const client = await mode.open(w, { ...entry, headers: { Cookie: 'own=1' } })
      expect(await client.call('count')).toBe('call 1')
      refusesCalls = true
      expect(await client.call('count')).toContain('route=[hidden cookie route]')
      expect((await w.run(['grep', '-r', pin, w.folder])).code).toBe(1)
    })

    test.concurrent('a short Retry-After is waited out, a long one is told, and neither runs a call twice', async ({
      w,
    }) => {
      const waits = { initialize: ['1'], 'tools/call': ['1', undefined, '120'] }
      const times: number[] = []
      const { state, entry } = await remote(w, (method, _, response) => {
        const wait = waits[method]?.shift()
        if (method === 'tools/call') times.push(performance.now())
        return wait && response.writeHead(429, { 'retry-after': wait }).end()
      })
      const client = await mode.open(w, entry)
      expect(await client.call('count')).toBe('call 1')
      expect(times[1] - times[0]).toBeGreaterThanOrEqual(990)
      expect(await client.call('count')).toMatch(
        /HTTP 429, and asks to wait 2 min.*(?:did not run|Nothing ran)/,
      )
      expect([await client.call('count'), state.session]).toEqual(['call 2', 1])
    })

    test.concurrent("a gateway's failure is tried again for the handshake, and never for a call", async ({
      w,
    }) => {
      const failing = new Set(['initialize', 'tools/list', 'tools/call'])
      const { count, entry } = await remote(
        w,
        (method, _, response) => failing.delete(method) && response.writeHead(503).end(),
      )
      const client = await mode.open(w, entry)
      expect(await client.call('count')).toMatch(/HTTP 503.*may have run/)
      expect([await client.call('count'), count('tools/call'), count('initialize')]).toEqual(['call 1', 2, 2])
    })

    test.concurrent('a session that is refused with another status than 404 is replaced', async ({ w }) => {
      let refuse: (typeof STALE)[string][0]
      const { state, entry } = await remote(w, (_method, { headers }, response, id) => {
        const session = headers['mcp-session-id']
        return session && session !== String(state.session) && refuse(response, id)
      })
      const client = await mode.open(w, { ...entry, stateless: true })
      await client.call('count')
      for (const [status, [answer, isRepeated]] of Object.entries(STALE)) {
        refuse = answer
        state.session += 100
        const expected = `call ${state.calls + 1}`
        if (!isRepeated) expect(await client.call('count'), status).toMatch(/Session/)
        expect(await client.call('count'), status).toBe(expected)
      }
    })
  },
)

test.concurrent('a start that is refused for its rate is tried again when the server said, and not after a minute', async ({
  w,
}) => {
  let isLimited = true
  const { entry } = await remote(
    w,
    (_method, _request, response) => isLimited && response.writeHead(429, { 'retry-after': '0.2' }).end(),
  )
  const peer = await w.serve([entry])
  expect(await peer.ask({ tool: 'db__count' })).toContain('asks to wait 200 ms')
  isLimited = false
  await sleep(250)
  expect(await peer.ask({ tool: 'db__count' })).toBe('call 1')
})

test.concurrent('a stream that cannot be opened again at once ends no session', async ({ w }) => {
  const { state, count, entry } = await remote(
    w,
    (method, _, response) =>
      method === 'GET' && count('GET') === 2 && response.writeHead(400).end('session already exists'),
  )
  const peer = await w.serve([entry])
  await peer.ask({ tool: 'db__count' })
  await eventually(() => expect(state.streams.size).toBe(1))
  for (const stream of state.streams) stream.end()
  await eventually(() => expect([count('GET'), state.streams.size]).toEqual([3, 1]))
  expect([await peer.ask({ tool: 'db__count' }), state.session]).toEqual(['call 2', 1])
})

test.concurrent('an SSE server that answers a POST with its stream is spoken to in SSE', async ({ w }) => {
  let stream: ServerResponse
  const { entry } = await remote(w)
  const url = await listen(w, async (request, response, body) => {
    if (request.url === '/sse') {
      stream = response.writeHead(200, { 'content-type': 'text/event-stream' })
      return stream.write('event: endpoint\ndata: /messages\n\n')
    }
    response.writeHead(202).end()
    const answer = await (await fetch(entry.url, { method: 'POST', body })).text()
    if (answer) stream.write(`data: ${answer.replace(/}$/, ',"error":null}')}\n\n`)
  })
  expect(await (await w.serve([{ serverName: 'db', url: `${url}/sse` }])).ask({ tool: 'db__count' })).toBe(
    'call 1',
  )
})

test.concurrent.for([
  ['loses its session', 400, 'order placed, but the browser session crashed'],
  ["passes on another's rate limit", 429, 'sent 3 of 10 mails'],
] as const)('a tool that runs and then %s is not run again', async ([, status, words], { w }) => {
  const { count, entry } = await remote(w, (method, _request, response, id) => {
    if (method === 'tools/call')
      return response.writeHead(status, { 'retry-after': '0' }).end(refusal(id, words))
    return (
      status === 400 &&
      method === 'tools/list' &&
      count('tools/call') > 0 &&
      response.writeHead(400).end('No session')
    )
  })
  expect(await (await w.serve([entry])).ask({ tool: 'db__count' })).toMatch(
    new RegExp(`${words}.*may have run`),
  )
  expect(count('tools/call')).toBe(1)
})

test.concurrent("a firewall's 403 ends no session", async ({ w }) => {
  let isBlocked = false
  const { state, entry } = await remote(
    w,
    (_method, _request, response) => isBlocked && response.writeHead(403).end('Slow down'),
  )
  const peer = await w.serve([entry])
  await peer.ask({ tool: 'db__count' })
  isBlocked = true
  expect(await peer.ask({ tool: 'db__count' })).toContain('Slow down')
  isBlocked = false
  expect([await peer.ask({ tool: 'db__count' }), state.session]).toEqual(['call 2', 1])
})
