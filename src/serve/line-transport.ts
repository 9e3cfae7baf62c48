import { isJSONRPCRequest, type JSONRPCMessage, type Transport } from '@modelcontextprotocol/server'
import { serveStdio } from '@modelcontextprotocol/server/stdio'
import type { Gateway } from '../gateway/gateway.ts'
import type { Send } from '../protocol/conversation.ts'
import { toLine } from '../protocol/envelope.ts'
import { INTERNAL_ERROR, INVALID_REQUEST } from '../protocol/error-codes.ts'
import { parseMessages } from '../protocol/messages.ts'
import { messageOf } from '../support/errors.ts'
import { Introductions } from './introductions.ts'
import { createMcpServer } from './mcp-server.ts'
import { Watches } from './watches.ts'

const MALFORMED = {
  code: INVALID_REQUEST,
  message:
    'A request holds only jsonrpc, id (a string or an integer), method and params. params and its _meta are objects.',
}

export interface ServedGateway {
  /** Tells whether the line held a message. */
  receive(line: Buffer): boolean
  /** Cancels the requests in flight. */
  end(): void
}

/** Serves a gateway over lines, in either era. The SDK's transports would round long numbers. */
export function serveOverLines(gateway: Gateway, send: Send): ServedGateway {
  const introductions = new Introductions(gateway)
  const watches = new Watches(gateway)
  const transport: Transport = {
    start: async () => {},
    send: async (message) => send(lineOf(introductions.addTo(message))),
    close: async () => transport.onclose?.(),
  }
  serveStdio(({ era }) => createMcpServer(gateway, watches, era), { transport })
  return {
    end: () => void transport.close(),
    receive(line) {
      const messages = parseMessages(line.toString())
      for (const message of messages) {
        const { id, method } = message
        // The SDK drops such a request in silence, and its client would wait for ever.
        if (id !== undefined && method !== undefined && !isJSONRPCRequest(message)) {
          send(toLine({ id: typeof id === 'object' ? null : id, error: MALFORMED }))
          continue
        }
        watches.see(message)
        introductions.see(message)
        try {
          transport.onmessage?.(message as JSONRPCMessage)
        } catch {
          // The SDK quotes a message that it has no use for, and runs out of stack on a deep one.
        }
      }
      return messages.length > 0
    },
  }
}

/** An answer that cannot be written becomes an error, since the SDK would send nothing in its place. */
function lineOf(message: JSONRPCMessage): Buffer {
  try {
    return toLine({ ...message })
  } catch (error) {
    if ('method' in message) throw error
    const lost = `The request ran, but its answer was lost: ${messageOf(error)}.`
    return toLine({ id: message.id, error: { code: INTERNAL_ERROR, message: lost } })
  }
}
