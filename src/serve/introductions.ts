import type { JSONRPCMessage } from '@modelcontextprotocol/server'
import { quirksOf } from '../clients/quirks.ts'
import { introduce } from '../gateway/definition.ts'
import type { Gateway } from '../gateway/gateway.ts'
import { META, metaOf } from '../protocol/modern.ts'
import { isObject } from '../support/json.ts'

/**
 * Names our servers in the `instructions` of a client that shows its model nothing else of us. Any other would pay
 * for them twice, and the SDK has only one set of instructions for all.
 */
export class Introductions {
  readonly #due = new Set<unknown>()

  constructor(private readonly gateway: Gateway) {}

  see({ id, method, params }: { id?: unknown; method?: unknown; params?: unknown }): void {
    if ((method !== 'initialize' && method !== 'server/discover') || !isObject(params)) return
    if (quirksOf(params.clientInfo ?? metaOf(params)[META.client]).hidesTools) this.#due.add(id)
  }

  addTo(message: JSONRPCMessage): JSONRPCMessage {
    if ('method' in message || !this.#due.delete(message.id) || !('result' in message)) return message
    const instructions = introduce(this.gateway.registry.backends.map(({ name }) => name))
    return { ...message, result: { ...message.result, instructions } }
  }
}
