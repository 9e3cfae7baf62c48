import type { JSONRPCMessage, Transport } from '@modelcontextprotocol/client'
import { asText, isObject, type JsonObject } from '../../support/json.ts'
import { brokenAnswerId, toLine } from '../../wire/envelope.ts'
import { INTERNAL_ERROR } from '../../wire/error-codes.ts'
import { parseMessages } from '../../wire/messages.ts'
import type { ServerChannel } from '../channel.ts'
import { type Link, lostAnswer } from './link.ts'

/** Our own stdio transport. The SDK's starts a second process to probe, caps messages and leaves orphans. */
export function stdioLink(server: ServerChannel): Link {
  let current: Transport | undefined
  let gone = false
  let highestId = 0
  const deliver = (message: object): void => current?.onmessage?.(message as JSONRPCMessage)

  server.read((line) => {
    const messages = parseMessages(line.toString())
    if (messages.length === 0) {
      server.noteStray(line)
      const id = brokenAnswerId(line)
      if (id != null) deliver(lostAnswer(id, 'its answer was not valid JSON-RPC'))
    }
    for (const message of messages) {
      if ('method' in message) server.noteUnasked?.(line)
      // It answers no request, but may well say why one of them will time out.
      else if (message.id == null || Number(message.id) > highestId) server.noteStray(line)
      try {
        deliver('method' in message ? message : asAnswer(message))
      } catch {
        // The SDK quotes a message that it has no use for, and runs out of stack on a deep one.
        server.noteStray(line)
      }
    }
  })
  void server.ended.then(() => {
    gone = true
    return current?.close()
  })

  return {
    kind: 'stdio',
    pid: server.pid,
    ended: server.ended,
    holdsState: () => true,
    explain: () => undefined,
    lastOutput: () => server.lastOutput(),
    stop: () => server.stop(),
    kill: () => server.kill(),
    openTransport() {
      const transport: Transport = {
        async start() {
          current = transport
        },
        async send(message) {
          if (gone) return transport.close()
          if ('method' in message && 'id' in message && Number(message.id) > highestId)
            highestId = Number(message.id)
          server.send(toLine({ ...message }))
        },
        async close() {
          if (current !== transport) return
          current = undefined
          transport.onclose?.()
        },
      }
      return transport
    },
  }
}

/** The SDK ignores an answer with a field too many or too few, and its request would then hang. */
function asAnswer({ id, result, error }: JsonObject): object {
  if (isObject(error)) {
    const code = Number.isSafeInteger(error.code) ? error.code : INTERNAL_ERROR
    return { jsonrpc: '2.0', id, error: { ...error, code, message: asText(error.message ?? 'no message') } }
  }
  if (isObject(result))
    return { jsonrpc: '2.0', id, result: isObject(result._meta) ? result : { ...result, _meta: undefined } }
  return lostAnswer(id as number, 'its answer held neither a result nor an error')
}
