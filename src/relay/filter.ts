import { FILTERED_AS, isAllowed } from '../catalog/patterns.ts'
import type { ServerConfig } from '../config/types.ts'
import type { Send } from '../wire/conversation.ts'
import { type Envelope, fieldAt, type Id, readEnvelopes } from '../wire/envelope.ts'
import { INVALID_PARAMS } from '../wire/error-codes.ts'
import type { ListKind } from '../wire/mcp.ts'
import { fieldsOf, itemsOf, joinFields } from '../wire/spans.ts'
import { LISTS, type List } from './lists.ts'
import { answerLine, BROKEN_ANSWER, errorOutcome, outcomeOf } from './outcome.ts'
import type { Relayed } from './relay.ts'

/** Undefined when every tool is allowed. */
export type ToolFilter = ((tool: string) => boolean) | undefined

/** Hides the tools, resources and prompts that the filter refuses, and refuses their use. It takes no batches. */
export function withFilter(
  open: (send: Send) => Relayed,
  currentFilter: () => ToolFilter,
  send: Send,
): Relayed {
  const listings = new Map<Id | undefined, List>()
  const inner = open((line) => {
    const allows = currentFilter()
    const hidesResources = allows && !allows(FILTERED_AS.resources)
    const [message] = listings.size > 0 || hidesResources ? readEnvelopes(line).envelopes : []
    if (hidesResources && message?.method === 'notifications/resources/updated') return
    const list = message && !message.method ? listings.get(message.id) : undefined
    if (!message || !list) return send(line)
    listings.delete(message.id)
    send(withoutHidden(message, list, allows))
  })
  return {
    relay: inner.relay,
    rest: () => inner.rest(),
    close: () => inner.close(),
    receive(line) {
      const allows = currentFilter()
      const [request] = allows ? readEnvelopes(line).envelopes : []
      const list = LISTS.find(({ method }) => method === request?.method)
      if (list) listings.set(request?.id, list)
      const refused = request && allows && refusedIn(request, allows)
      if (!refused) inner.receive(line)
      else if (request.id !== undefined) {
        const refusal = errorOutcome(
          INVALID_PARAMS,
          `lazy-mcp: ${refused} is excluded by the server's config.`,
        )
        send(answerLine(request.id, refusal))
      }
    },
  }
}

/** The lists that a client sees differently after an edit of the filters. */
export function changedByFilter(before: ServerConfig, after: ServerConfig): ListKind[] {
  const differs = (kind: keyof typeof FILTERED_AS): boolean =>
    isAllowed(before, FILTERED_AS[kind]) !== isAllowed(after, FILTERED_AS[kind])
  return ['tools', ...(['resources', 'prompts'] as const).filter(differs)]
}

/** Names what the request would use, if the filter refuses that. */
function refusedIn(request: Envelope, allows: (tool: string) => boolean): string | undefined {
  const unless = (tool: string): string | undefined => (allows(tool) ? undefined : tool)
  switch (request.method) {
    case 'tools/call':
      return passes(fieldAt(request, ['params', 'name']), allows) ? undefined : 'this tool'
    case 'resources/read':
    case 'resources/subscribe':
      return unless(FILTERED_AS.resources)
    case 'prompts/get':
      return unless(FILTERED_AS.prompts)
    case 'completion/complete':
      return unless(
        FILTERED_AS[fieldAt(request, ['params', 'ref', 'type']) === 'ref/prompt' ? 'prompts' : 'resources'],
      )
    default:
      return undefined
  }
}

function withoutHidden(answer: Envelope, { field, kind }: List, allows: ToolFilter): Buffer {
  try {
    const fields = fieldsOf(outcomeOf(answer).result ?? '')
    const items = fields.get(field)
    if (!allows || !items || (kind !== 'tools' && allows(FILTERED_AS[kind]))) return answer.bytes
    const kept =
      kind === 'tools' ? itemsOf(items).filter((tool) => passes(JSON.parse(tool)?.name, allows)) : []
    return answerLine(answer.id as Id, { result: joinFields(fields.set(field, `[${kept}]`)) })
  } catch {
    return answerLine(answer.id as Id, BROKEN_ANSWER)
  }
}

function passes(name: unknown, allows: ToolFilter): boolean {
  return typeof name === 'string' && allows?.(name) === true
}
