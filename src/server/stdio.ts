import type { JSONRPCMessage, Transport } from '@modelcontextprotocol/server'
import { serveStdio } from '@modelcontextprotocol/server/stdio'
import type { Gateway } from '../gateway/gateway.ts'
import { stringifyExact } from '../wire/digits.ts'
import { MAX_MESSAGE_MIB, readLines } from '../wire/lines.ts'
import { parseMessages } from '../wire/messages.ts'
import { createMcpServer } from './mcp-server.ts'

/** Serves the gateway on stdin and stdout, in either era. Resolves when the client has gone. */
export function serveOnStdio(gateway: Gateway, onSent?: () => void): Promise<void> {
  return new Promise((resolve) => {
    serveStdio(({ era }) => createMcpServer(gateway, era), { transport: ownStdio(resolve, onSent) })
  })
}

/** The SDK's transport would round long numbers, and stop at 10 MiB. */
function ownStdio(onEnd: () => void, onSent?: () => void): Transport {
  const write = (message: object): void => void process.stdout.write(`${stringifyExact(message)}\n`)
  const refuse = (code: number, message: string): void =>
    write({ jsonrpc: '2.0', id: null, error: { code, message } })
  const transport: Transport = {
    async start() {
      readLines(process.stdin, {
        line(bytes) {
          const line = bytes.toString()
          const messages = parseMessages(line)
          if (messages.length === 0 && line.trim())
            refuse(-32_700, 'Each line must be one JSON-RPC 2.0 message.')
          for (const message of messages) transport.onmessage?.(message as JSONRPCMessage)
        },
        overflow: () => refuse(-32_600, `The message is over the limit of ${MAX_MESSAGE_MIB} MiB.`),
      })
      // What came just before the end, and can be answered at once, still is.
      const end = (): void => void setImmediate(transport.close)
      process.stdin.on('end', end).on('error', end)
      process.stdout.on('error', end)
    },
    async send(message) {
      write(message)
      onSent?.()
    },
    async close() {
      process.stdin.destroy()
      transport.onclose?.()
      onEnd()
    },
  }
  return transport
}
