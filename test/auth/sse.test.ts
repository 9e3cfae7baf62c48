import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js'
import { LAZY_MCP } from '../support/paths.ts'
import { expect, test } from '../support/test.ts'
import { configure, login, protectedServer } from './support.ts'

test('a server that speaks only SSE takes a sign-in, a refresh and another account', async ({ w }) => {
  const server = await protectedServer(w)
  const sessions = new Map<string, SSEServerTransport>()
  server.serve = (tools, request, response, body) => {
    if (request.method !== 'GET') {
      return (
        sessions.get(request.url.split('=')[1])?.handlePostMessage(request, response, body) ??
        response.writeHead(405).end()
      )
    }
    const transport = new SSEServerTransport('/messages', response)
    sessions.set(transport.sessionId, transport)
    return tools().connect(transport)
  }
  const config = configure(w, { ...server.entry, transport: 'sse' })
  const peer = w.peer([...LAZY_MCP, 'serve', '--config', config])
  await peer.initialize()
  expect(await peer.ask({ tool: 'p__whoami' })).toContain('`lazy-mcp login p`')
  await login(w)
  expect(await peer.ask({ tool: 'p__whoami' })).toBe('ann')
  server.state.access.clear()
  expect(await peer.ask({ tool: 'p__whoami' })).toBe('ann')
  server.state.user = 'bob'
  await login(w)
  expect(await peer.ask({ tool: 'p__whoami' })).toMatch(/^bob\n.*restarted/)
})
