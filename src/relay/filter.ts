import type { Send } from '../wire/conversation.ts'
import { type Envelope, fieldAt, type Id, readEnvelopes } from '../wire/envelope.ts'
import { INVALID_PARAMS } from '../wire/error-codes.ts'
import { fieldsOf, itemsOf, joinFields } from '../wire/spans.ts'
import { answerLine, BROKEN_ANSWER, errorOutcome, outcomeOf } from './outcome.ts'
import type { Relayed } from './relay.ts'

/** Undefined when every tool is allowed. */
export type ToolFilter = ((tool: string) => boolean) | undefined

/** Hides the tools that the filter refuses, and refuses calls to them. It takes no batches. */
export function withFilter(
  open: (send: Send) => Relayed,
  currentFilter: () => ToolFilter,
  send: Send,
): Relayed {
  const listings = new Set<Id | undefined>()
  const inner = open((line) => {
    const [answer] = listings.size > 0 ? readEnvelopes(line).envelopes : []
    const isListing = answer && !answer.method && listings.delete(answer.id)
    send(isListing ? withoutHidden(answer, currentFilter()) : line)
  })
  return {
    relay: inner.relay,
    rest: () => inner.rest(),
    close: () => inner.close(),
    receive(line) {
      const allows = currentFilter()
      const [request] = allows ? readEnvelopes(line).envelopes : []
      if (request?.method === 'tools/list') listings.add(request.id)
      if (request?.method !== 'tools/call' || passes(fieldAt(request, ['params', 'name']), allows))
        inner.receive(line)
      else if (request?.id !== undefined) {
        const refusal = errorOutcome(
          INVALID_PARAMS,
          "lazy-mcp: this tool is excluded by the server's config.",
        )
        send(answerLine(request.id, refusal))
      }
    },
  }
}

function withoutHidden(answer: Envelope, allows: ToolFilter): Buffer {
  try {
    const fields = fieldsOf(outcomeOf(answer).result ?? '')
    const tools = fields.get('tools')
    if (!allows || !tools) return answer.bytes
    const kept = itemsOf(tools).filter((tool) => passes(JSON.parse(tool)?.name, allows))
    return answerLine(answer.id as Id, { result: joinFields(fields.set('tools', `[${kept}]`)) })
  } catch {
    return answerLine(answer.id as Id, BROKEN_ANSWER)
  }
}

function passes(name: unknown, allows: ToolFilter): boolean {
  return typeof name === 'string' && allows?.(name) === true
}
