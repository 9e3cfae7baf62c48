import type { ServerResponse } from 'node:http'
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js'
import { McpServer } from '@modelcontextprotocol/server'
import { configure, filesIn, login, protectedServer } from '../auth/support.ts'
import { listen } from '../support/http.ts'
import { startHub } from '../support/hub.ts'
import { expect, test } from '../support/test.ts'

test('a call fails when its SSE stream ends, and the next opens a new session', async ({ w }) => {
  let transport: SSEServerTransport
  let stream: ServerResponse
  const origin = await listen(w, (request, response, body) => {
    if (request.url.startsWith('/messages')) return transport.handlePostMessage(request, response, body)
    if (request.method !== 'GET') return response.writeHead(405).end()
    stream = response
    transport = new SSEServerTransport('/messages', response)
    const server = new McpServer({ name: 'sse', version: '1' })
    server.registerTool('hello', { annotations: { readOnlyHint: true } }, () => ({
      content: [{ type: 'text', text: 'hello' }],
    }))
    server.registerTool('drop', {}, () => new Promise(() => setTimeout(() => stream.end(), 100)))
    return server.connect(transport)
  })
  const hub = await startHub(w, [{ serverName: 'r', url: origin }])
  expect((await hub.client('r').modern('server/discover')).status).toBe(400)
  const client = await hub.client('r').open()
  expect(await client.call('drop')).toMatch(/closed its event stream.*may have run/)
  expect(await client.call('hello')).toMatch(/^hello\n.*was restarted/)
})

test.for([false, true])('login and logout apply from the next request, shared: %s', async (shared, { w }) => {
  const server = await protectedServer(w)
  const hub = await startHub(w, configure(w, { ...server.entry, shared }))
  const listed = async () => JSON.stringify(await (await hub.client('p').open()).request('tools/list'))
  expect((await hub.client('p').initialize()).raw).toContain('`lazy-mcp login p`')
  await login(w)
  const [client, gateway] = [await hub.client('p').open(), await hub.client().open()]
  const modern = async () => (await hub.client('p').modern('tools/call', { name: 'whoami' })).raw
  expect(await client.call('whoami')).toBe('ann')
  expect(await gateway.call('mcp', { tool: 'p__whoami' })).toBe('ann')
  expect(await modern()).toContain('"ann"')
  expect(await listed()).toContain('only_ann')
  server.state.user = 'bob'
  await login(w)
  expect(await gateway.call('mcp', { tool: 'p__whoami' })).toMatch(/^bob/)
  expect(await listed()).toContain('only_bob')
  expect(await client.call('whoami')).toBe('bob')
  expect(await modern()).toContain('"bob"')
  expect(await gateway.call('mcp', { tool: 'p__leak' })).toContain('[hidden access token]')
  await w.cli(['logout', 'p'])
  const refusal = await client.call('whoami')
  expect(refusal).toMatch(/`lazy-mcp login p`.*Nothing ran/)
  expect(refusal).not.toContain('Reconnect')
  const kept = JSON.stringify(filesIn(w.cache)) + hub.process.stderr
  expect(server.state.issued.filter((token) => kept.includes(token))).toEqual([])
})
