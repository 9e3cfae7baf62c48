// Passes a server's questions, progress and log messages on to our client.
import type { ServerContext } from '@modelcontextprotocol/server'
import { LOG_LEVELS, type Notification, type Progress } from '../protocol/mcp.ts'
import type { JsonObject } from '../support/json.ts'
import type { Question } from '../upstream/callers/caller.ts'

// What a server sends, on its way to our client.

export type McpRequest = ServerContext['mcpReq']
export type Notify = (method: string, params?: JsonObject) => void

export function notifyVia(send: (notification: Notification) => Promise<void>): Notify {
  return (method, params) =>
    void send({ method, params }).catch(() => {
      // The client has gone.
    })
}

export function progressOf({ _meta, notify }: McpRequest): (progress: Progress) => void {
  const progressToken = _meta?.progressToken
  return (progress) => {
    if (progressToken !== undefined)
      notifyVia(notify)('notifications/progress', { ...progress, progressToken })
  }
}

export function isLogged({ level }: JsonObject, threshold: string): boolean {
  return LOG_LEVELS.indexOf(level) >= LOG_LEVELS.indexOf(threshold)
}

/** The client shows every question as ours, so the text that its user reads has to name the server. */
export function labelled({ server, method, params }: Question): { method: string; params: JsonObject } {
  // Our client's progress would carry a token that means something else to us.
  const { _meta, ...rest } = params
  if (method === 'elicitation/create') rest.message = `Server "${server}" asks: ${rest.message}`
  if (method === 'sampling/createMessage')
    rest.systemPrompt = [`(A request from the MCP server "${server}".)`, rest.systemPrompt]
      .filter(Boolean)
      .join('\n')
  return { method, params: rest }
}
