// What `includeTools` and `excludeTools` mean for a server's own requests, lists and notifications.
import { FILTERED_AS, type Filters, hasFilters, isAllowed } from '../catalog/patterns.ts'
import { type Envelope, fieldAt } from '../protocol/envelope.ts'
import { INVALID_PARAMS } from '../protocol/error-codes.ts'
import type { List } from '../protocol/lists.ts'
import type { ListKind } from '../protocol/mcp.ts'
import { errorOutcome, type Outcome } from '../protocol/outcome.ts'
import { fieldsOf, itemsOf, joinFields } from '../protocol/spans.ts'
import { asText } from '../support/json.ts'

/** The name that filters know a request by. */
export function filteredAs(request: Envelope): string | undefined {
  switch (request.method) {
    case 'tools/call':
      return asText(fieldAt(request, ['params', 'name']))
    case 'resources/read':
    case 'resources/subscribe':
      return FILTERED_AS.resources
    case 'prompts/get':
      return FILTERED_AS.prompts
    case 'completion/complete':
      return FILTERED_AS[
        fieldAt(request, ['params', 'ref', 'type']) === 'ref/prompt' ? 'prompts' : 'resources'
      ]
    default:
      return undefined
  }
}

export function refusalOf(request: Envelope): Outcome {
  const what = request.method === 'tools/call' ? 'this tool' : filteredAs(request)
  return errorOutcome(INVALID_PARAMS, `lazy-mcp: ${what} is excluded by the server's config.`)
}

export function withoutHidden(outcome: Outcome, { field, kind }: List, filters: Filters): Outcome {
  if (!hasFilters(filters) || (kind !== 'tools' && isAllowed(filters, FILTERED_AS[kind]))) return outcome
  const fields = fieldsOf(outcome.result ?? '')
  const items = fields.get(field)
  if (!items) return outcome
  const passes = (name: unknown): boolean => typeof name === 'string' && isAllowed(filters, name)
  const kept = kind === 'tools' ? itemsOf(items).filter((tool) => passes(JSON.parse(tool)?.name)) : []
  return { result: joinFields(fields.set(field, `[${kept}]`)) }
}

export function isHiddenUpdate({ method }: Envelope, filters: Filters): boolean {
  return method === 'notifications/resources/updated' && !isAllowed(filters, FILTERED_AS.resources)
}

/** The lists that a client sees differently after an edit. */
export function changedByFilter(before: Filters, after: Filters): ListKind[] {
  const patternsOf = ({ includeTools, excludeTools }: Filters): string =>
    JSON.stringify([includeTools, excludeTools])
  const differs = (kind: keyof typeof FILTERED_AS): boolean =>
    isAllowed(before, FILTERED_AS[kind]) !== isAllowed(after, FILTERED_AS[kind])
  return patternsOf(before) === patternsOf(after)
    ? []
    : ['tools', ...(['resources', 'prompts'] as const).filter(differs)]
}
