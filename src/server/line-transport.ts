import {
  isJSONRPCRequest,
  type JSONRPCMessage,
  ProtocolErrorCode,
  type Transport,
} from '@modelcontextprotocol/server'
import { serveStdio } from '@modelcontextprotocol/server/stdio'
import type { Gateway } from '../gateway/gateway.ts'
import type { Send } from '../wire/conversation.ts'
import { toLine } from '../wire/envelope.ts'
import { parseMessages } from '../wire/messages.ts'
import { createMcpServer } from './mcp-server.ts'
import { watchesOf } from './watches.ts'

const INVALID = {
  code: ProtocolErrorCode.InvalidRequest,
  message: 'This is not a valid MCP request. Check its id, its fields and params._meta.',
}

export interface ServedGateway {
  /** Tells whether the line held a message. */
  receive(line: Buffer): boolean
  /** Cancels the requests in flight. */
  end(): void
}

/** Serves a gateway over lines, in either era. The SDK's transports would round long numbers. */
export function serveOverLines(gateway: Gateway, send: Send): ServedGateway {
  const transport: Transport = {
    start: async () => {},
    send: async (message) => send(toLine({ ...message })),
    close: async () => transport.onclose?.(),
  }
  serveStdio(({ era }) => createMcpServer(gateway, era), { transport })
  return {
    end: () => void transport.close(),
    receive(line) {
      const messages = parseMessages(line.toString())
      for (const message of messages) {
        // The SDK would drop it without an answer.
        if (message.method !== undefined && message.id !== undefined && !isJSONRPCRequest(message)) {
          send(toLine({ id: message.id, error: INVALID }))
          continue
        }
        watchesOf(gateway).see(message)
        transport.onmessage?.(message as JSONRPCMessage)
      }
      return messages.length > 0
    },
  }
}
