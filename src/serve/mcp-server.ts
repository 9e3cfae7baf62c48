import { ProtocolError, ProtocolErrorCode, Server } from '@modelcontextprotocol/server'
import { type ClientQuirks, quirksOf } from '../clients/quirks.ts'
import type { Gateway } from '../gateway/gateway.ts'
import { changeMethod, type Era, type Tool } from '../protocol/mcp.ts'
import { META } from '../protocol/modern.ts'
import type { JsonObject } from '../support/json.ts'
import { PRODUCT } from '../support/product.ts'
import { quote } from '../support/text.ts'
import type { CallOptions } from '../upstream/callers/caller.ts'
import { admitLegacyClient } from './legacy-client.ts'
import { envelopeOf, ModernClient } from './modern-client.ts'
import { HANDLERS } from './native.ts'
import { notifyVia, progressOf } from './passing-on.ts'
import { useTool } from './use-tool.ts'
import type { Watches } from './watches.ts'

/** Which servers there are, and what they offer, may change. So we declare all that any of them could need. */
const CAPABILITIES = {
  tools: { listChanged: true },
  prompts: { listChanged: true },
  resources: { listChanged: true, subscribe: true },
  completions: {},
  logging: {},
}

/** The gateway as an MCP server: for one legacy conversation, or for any number of modern requests. */
export function createMcpServer(gateway: Gateway, watches: Watches, era: Era): Server {
  const server = new Server(PRODUCT, { capabilities: CAPABILITIES })
  const notify = notifyVia((notification) => server.notification(notification))
  watches.notify = notify
  gateway.directTools.onChange = () => notify('notifications/tools/list_changed')
  gateway.onListChange = (kind) => {
    notify(changeMethod(kind))
    if (kind === 'resources') watches.follow()
  }

  const answer = async (
    method: string,
    params: JsonObject,
    caller: CallOptions,
    clientInfo: unknown,
  ): Promise<JsonObject> => {
    switch (method) {
      case 'tools/list':
        return { tools: listTools(gateway, quirksOf(clientInfo)) }
      case 'tools/call': {
        const input = toInput(gateway, String(params.name), params.arguments)
        return useTool(
          gateway,
          input,
          { ...caller, isDirect: params.name !== gateway.definition.name },
          era,
          quirksOf(clientInfo),
        )
      }
      case 'resources/subscribe':
        await watches.add(String(params.uri), server)
        return {}
      case 'resources/unsubscribe':
        watches.remove(String(params.uri), server)
        return {}
    }
    const handler = HANDLERS.get(method)
    if (!handler) throw new ProtocolError(ProtocolErrorCode.MethodNotFound, 'Method not found')
    return handler(gateway, params, caller)
  }

  // The SDK's typed handlers would drop what they do not know from a server's result, or refuse all of it.
  if (era === 'modern') {
    const client = new ModernClient(gateway, server)
    server.fallbackRequestHandler = ({ method, params = {} }, { mcpReq }) =>
      client.serve(mcpReq, `${method} ${params.name ?? params.uri}`, (caller) =>
        answer(method, params, caller, envelopeOf(mcpReq)[META.client]),
      )
  } else {
    const client = admitLegacyClient(gateway, server)
    server.fallbackRequestHandler = ({ method, params = {} }, { mcpReq }) =>
      answer(
        method,
        params,
        { ...client(), signal: mcpReq.signal, onProgress: progressOf(mcpReq) },
        server.getClientVersion(),
      )
  }
  return server
}

function listTools({ definition, directTools }: Gateway, { alwaysShown }: ClientQuirks): Tool[] {
  // With an output schema, a client would refuse the answers that we write ourselves. Tasks are not passed on.
  const direct = directTools
    .list()
    .map(({ name, tool: { outputSchema: _schema, execution: _tasks, ...tool } }) => ({ ...tool, name }))
  return [alwaysShown ? { ...definition, _meta: alwaysShown } : definition, ...direct]
}

function toInput({ definition, directTools }: Gateway, name: string, args: unknown): unknown {
  if (name === definition.name) return args
  const direct = directTools.list().find((candidate) => candidate.name === name)
  if (direct) return { server: direct.server, tool: direct.tool.name, args }
  const advice = `Call the tool "mcp" with {"tool":${quote(name)},"args":{...}}.`
  throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool ${quote(name)} here. ${advice}`)
}
