import { ProtocolError, ProtocolErrorCode, SERVER_INFO_META_KEY, Server } from '@modelcontextprotocol/server'
import type { Answer } from '../gateway/answer.ts'
import type { Gateway } from '../gateway/gateway.ts'
import { structureInWords } from '../gateway/plain-content.ts'
import { isObject } from '../support/json.ts'
import { PRODUCT } from '../support/product.ts'
import { quote } from '../support/text.ts'
import { type Era, type Progress, type Tool, type ToolResult, textBlock } from '../wire/mcp.ts'

/** The gateway as an MCP server, for one conversation. */
export function createMcpServer(gateway: Gateway, era: Era): Server {
  // Direct tools come and go, and an edit of the config changes the servers that `mcp` names.
  const server = new Server(PRODUCT, { capabilities: { tools: { listChanged: true } } })
  gateway.promotions.onChange = () => void server.sendToolListChanged().catch(() => 'the client has gone')

  // The SDK's typed handlers would drop what they do not know from a server's result, or refuse all of it.
  server.fallbackRequestHandler = async ({ method, params }, { mcpReq }) => {
    if (method === 'tools/list') return { tools: listTools(gateway) }
    if (method !== 'tools/call') throw new ProtocolError(ProtocolErrorCode.MethodNotFound, 'Method not found')
    const progressToken = mcpReq._meta?.progressToken
    const onProgress = (progress: Progress): void => {
      if (progressToken === undefined) return
      const notification = { method: 'notifications/progress', params: { ...progress, progressToken } }
      mcpReq.notify(notification).catch(() => 'the client has gone')
    }
    const input = toInput(gateway, String(params?.name), params?.arguments)
    const answer = await gateway.handle(input, { identity: server, signal: mcpReq.signal, onProgress })
    return toWire(gateway, answer, era)
  }
  return server
}

function listTools({ definition, promotions }: Gateway): Tool[] {
  // With an output schema, a client would refuse the answers that we write ourselves. Tasks are not passed on.
  const direct = promotions
    .list()
    .map(({ name, tool: { outputSchema: _schema, execution: _tasks, ...tool } }) => ({ ...tool, name }))
  return [definition, ...direct]
}

function toInput({ definition, promotions }: Gateway, name: string, args: unknown): unknown {
  if (name === definition.name) return args
  const direct = promotions.list().find((candidate) => candidate.name === name)
  if (direct) return { server: direct.server, tool: direct.tool.name, args }
  const advice = `Call the tool "mcp" with {"tool":${quote(name)},"args":{...}}.`
  throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool ${quote(name)} here. ${advice}`)
}

function toWire({ guard }: Gateway, { result, paged }: Answer, era: Era): ToolResult {
  const wire = { ...result }
  // The legacy era has no place for a structure that is not an object.
  const isUnsendable = era === 'legacy' && !isObject(result.structuredContent)
  const words = isUnsendable || result.content.length === 0 ? structureInWords(result) : undefined
  if (words !== undefined) wire.content = [...wire.content, textBlock(words)]
  if (isUnsendable) wire.structuredContent = undefined
  if (isObject(wire._meta)) wire._meta = { ...wire._meta, [SERVER_INFO_META_KEY]: undefined }
  if (!paged) wire.content = guard.apply(wire.content)
  return wire
}
