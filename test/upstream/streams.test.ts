import { PassThrough } from 'node:stream'
import { setTimeout as sleep } from 'node:timers/promises'
import { toNodeHandler } from '@modelcontextprotocol/node'
import { createMcpHandler, fromJsonSchema, McpServer } from '@modelcontextprotocol/server'
import { everythingOverHttp, listen } from '../support/http.ts'
import { startHub } from '../support/hub.ts'
import { eventually, expect, test } from '../support/test.ts'
import type { Workspace } from '../support/workspace.ts'

const say = (text: string) => ({ content: [{ type: 'text' as const, text }] })

/** A real modern server, built anew for each request. */
async function modernServer(w: Workspace, build: (server: McpServer) => unknown, capabilities = {}) {
  const handler = createMcpHandler(
    () => {
      const server = new McpServer({ name: 'm', version: '1' }, { capabilities })
      build(server)
      return server
    },
    { legacy: 'reject' },
  )
  const listens = new Set<any>()
  const url = await listen(w, (request, response, body) => {
    if (body.includes('subscriptions/listen'))
      listens.add(response.on('close', () => listens.delete(response)))
    return toNodeHandler(handler)(request, response, body ? JSON.parse(body) : undefined)
  })
  return { entry: { serverName: 'm', url }, listens, notify: handler.notify }
}

/** A legacy server that takes each request after the handshake with 202, and opens a stream on GET. */
async function acceptingServer(w: Workspace, answered: string[]) {
  const events = { 'content-type': 'text/event-stream' }
  let side = new PassThrough()
  const results = {
    initialize: {
      protocolVersion: '2025-06-18',
      capabilities: { tools: {} },
      serverInfo: { name: 'a', version: '1' },
    },
    'tools/list': { tools: [{ name: 'slow' }, { name: 'drop' }] },
    'tools/call': say('done'),
  }
  const url = await listen(w, async (request, response, body) => {
    if (request.method === 'GET') return side.pipe(response.writeHead(200, events))
    const { id, method, params } = JSON.parse(body)
    const event = `data: ${JSON.stringify({ jsonrpc: '2.0', id, result: results[method] })}\n\n`
    if (method === 'initialize' && answered.includes(method))
      return response.writeHead(200, events).end(event)
    response.writeHead(202).end()
    if (params?.name === 'drop') {
      side.end()
      side = new PassThrough()
    } else if (answered.includes(method)) side.write(await sleep(method === 'tools/call' ? 2500 : 0, event))
  })
  return { serverName: 'a', url, toolCallTimeoutMs: 0, startupTimeoutMs: 0 }
}

test('HTTP 202 is waited out only for a server that answers on its GET stream', async ({ w }) => {
  const call = async (...answered: string[]) =>
    (await w.serve([await acceptingServer(w, answered)])).ask({ tool: 'a__slow' })
  expect(await call('initialize', 'tools/list', 'tools/call')).toBe('done')
  expect(await call('initialize')).toContain('HTTP 202, held no result')
})

test('a call fails when the GET stream that would bring its answer ends, and the next works', async ({
  w,
}) => {
  const peer = await w.serve([await acceptingServer(w, ['initialize', 'tools/list', 'tools/call'])])
  await peer.ask({ connect: 'a' })
  expect(await peer.ask({ tool: 'a__drop' })).toMatch(/closed its event stream.*may have run/)
  expect(await peer.ask({ tool: 'a__slow' })).toBe('done')
})

test('the hub keeps no lost answer to a handshake as what the server offers', async ({ w }) => {
  const answered: string[] = []
  const hub = await startHub(w, [await acceptingServer(w, answered)])
  expect((await hub.client('a').initialize()).raw).toContain('HTTP 202')
  answered.push('initialize')
  await eventually(async () => expect((await hub.client('a').initialize()).raw).toContain('serverInfo'))
})

const addNote = (server: McpServer) =>
  server.registerResource('note', 'm://note', {}, () => ({ contents: [{ uri: 'm://note', text: 'noted' }] }))

test('a modern server with no tools works', async ({ w }) => {
  const peer = await w.serve([(await modernServer(w, addNote)).entry])
  expect(JSON.stringify(await peer.mcp({ resource: 'm://note', server: 'm' }))).toContain('noted')
})

test('a call that is refused for a header that its tool now asks for is sent again, and runs once', async ({
  w,
}) => {
  const region: Record<string, string> = { type: 'string' }
  let calls = 0
  const { entry } = await modernServer(w, (server) => {
    const inputSchema = fromJsonSchema({ type: 'object', properties: { region: { ...region } } })
    server.registerTool('where', { inputSchema }, () => say(`call ${++calls}`))
  })
  const peer = await w.serve([entry])
  await peer.ask({ connect: 'm' })
  region['x-mcp-header'] = 'Region'
  expect(await peer.ask({ tool: 'm__where', args: { region: 'Tromsø' } })).toBe('call 1')
})

test('a tool with a header that is not valid is left out, and the log says so', async ({ w }) => {
  const { entry } = await modernServer(w, (server) => {
    const properties = { region: { type: 'string', 'x-mcp-header': 'no good' } } as const
    server.registerTool('bad', { inputSchema: fromJsonSchema({ type: 'object', properties }) }, () => say(''))
    server.registerTool('good', {}, () => say(''))
  })
  const { stdout, stderr } = await w.cli(['search', '--server', 'm', '--config', w.config([entry])])
  expect(stdout.match(/m__\w+/g)).toEqual(['m__good'])
  expect(stderr).toContain('its tool "bad" is left out')
})

test('modern subscriptions outlast their connections, and what changed meanwhile is found', async ({ w }) => {
  const names = ['first']
  const { entry, listens, notify } = await modernServer(
    w,
    (server) => [addNote(server), ...names.map((name) => server.registerTool(name, {}, () => say(name)))],
    { resources: { subscribe: true } },
  )
  const peer = await w.serve([entry])
  const updates = () => peer.notifications('notifications/resources/updated').length
  await peer.ask({ connect: 'm' })
  await peer.request('resources/subscribe', { uri: 'm://note' })
  await eventually(() => expect(listens.size).toBe(2))
  for (const response of listens) response.destroy()
  names.push('second')
  await eventually(async () => {
    expect(await peer.ask({ search: '', server: 'm' })).toContain('m__second')
    expect(updates()).toBe(1)
  })
  notify.resourceUpdated('m://note')
  await eventually(() => expect(updates()).toBe(2))
  await peer.request('resources/unsubscribe', { uri: 'm://note' })
  await eventually(() => expect(listens.size).toBe(1))
})

test('a legacy subscription is renewed after its server restarts, with no call to find that out', async ({
  w,
}) => {
  const server = await everythingOverHttp(w)
  const peer = await w.serve([{ serverName: 'e', url: server.url }])
  await peer.ask({ connect: 'e' })
  const [{ uri }] = (await peer.request('resources/list')).result.resources
  await peer.request('resources/subscribe', { uri })
  await server.stop()
  await everythingOverHttp(w, server.port)
  await eventually(() => expect(peer.notifications('notifications/resources/updated')).toHaveLength(1))
})
