import type { Conversation, OpenConversation, Send } from '../wire/conversation.ts'
import { type Envelope, fieldAt, type Id, readEnvelopes } from '../wire/envelope.ts'
import { fieldsOf, itemsOf, joinFields } from '../wire/spans.ts'
import { answerLine, errorOutcome, INVALID_PARAMS, outcomeOf } from './outcome.ts'

/** Undefined when every tool is allowed. */
export type ToolFilter = ((tool: string) => boolean) | undefined

/** Hides the tools that the filter refuses, and refuses calls to them. It takes no batches. */
export function withFilter(
  open: OpenConversation,
  currentFilter: () => ToolFilter,
  send: Send,
): Conversation {
  const listings = new Set<Id | undefined>()
  const inner = open((line) => {
    const [answer] = listings.size > 0 ? readEnvelopes(line).envelopes : []
    const isListing = answer && !answer.method && listings.delete(answer.id)
    send(isListing ? withoutHidden(answer, currentFilter()) : line)
  })
  return {
    rest: () => inner.rest(),
    close: () => inner.close(),
    receive(line) {
      const allows = currentFilter()
      const [request] = allows ? readEnvelopes(line).envelopes : []
      if (request?.method === 'tools/list') listings.add(request.id)
      const name = request?.method === 'tools/call' ? String(fieldAt(request, ['params', 'name'])) : undefined
      if (name === undefined || allows?.(name)) inner.receive(line)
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
  const fields = fieldsOf(outcomeOf(answer).result ?? '')
  const tools = fields.get('tools')
  if (!allows || !tools) return answer.bytes
  const kept = itemsOf(tools).filter((tool) => allows(String(JSON.parse(tool)?.name)))
  return answerLine(answer.id as Id, { result: joinFields(fields.set('tools', `[${kept}]`)) })
}
