import { isTooDeep, type JsonObject } from '../support/json.ts'
import { INTERNAL_ERROR } from '../wire/error-codes.ts'
import { MAX_MESSAGE_MIB } from '../wire/lines.ts'
import { type ListKind, MAX_PAGES } from '../wire/mcp.ts'
import { fieldsOf, itemsOf, joinFields } from '../wire/spans.ts'
import { errorOutcome, type Outcome } from './outcome.ts'

export interface List {
  method: string
  /** The field of the result that holds the items. */
  field: string
  /** Names the capability, and the notification of a change. */
  kind: ListKind
}

export const LISTS: readonly List[] = [
  { method: 'tools/list', field: 'tools', kind: 'tools' },
  { method: 'prompts/list', field: 'prompts', kind: 'prompts' },
  { method: 'resources/list', field: 'resources', kind: 'resources' },
  { method: 'resources/templates/list', field: 'resourceTemplates', kind: 'resources' },
]

/** Reads every page and joins them into one, since a cursor would not outlive the process that made it. */
export async function readWholeList(
  list: List,
  params: JsonObject | undefined,
  ask: (method: string, params?: JsonObject) => Promise<Outcome>,
  isEmptyCursorValid: boolean,
): Promise<Outcome> {
  const first = await ask(list.method, params)
  if (!first.result?.includes('"nextCursor"')) return first
  const whole = fieldsOf(first.result)
  const pages: string[] = []
  const cursors = new Set<unknown>()
  let size = 0
  for (let page = whole; ; ) {
    pages.push(itemsOf(page.get(list.field) ?? '').join(','))
    size += pages.at(-1)?.length ?? 0
    const cursor: unknown = JSON.parse(page.get('nextCursor') ?? 'null')
    if (cursor === null || isTooDeep(cursor) || cursors.has(cursor) || (cursor === '' && !isEmptyCursorValid))
      break
    if (cursors.add(cursor).size > MAX_PAGES || size > MAX_MESSAGE_MIB * 2 ** 20) {
      return errorOutcome(
        INTERNAL_ERROR,
        `${list.method} is over the limit of ${MAX_PAGES} pages or ${MAX_MESSAGE_MIB} MiB.`,
      )
    }
    const next = await ask(list.method, { ...params, cursor })
    if (next.result === undefined) return next
    page = fieldsOf(next.result)
  }
  whole.delete('nextCursor')
  return { result: joinFields(whole.set(list.field, `[${pages.filter(Boolean).join(',')}]`)) }
}

/** What a list holds, whatever its order and cache hints. Undefined for an answer that is no list. */
export function contentsOf(list: List, outcome: Outcome | undefined): string | undefined {
  const items = fieldsOf(outcome?.result ?? '').get(list.field)
  return items?.startsWith('[') ? itemsOf(items).sort().join() : undefined
}
