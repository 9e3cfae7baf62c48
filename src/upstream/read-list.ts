import { NoAnswer } from '../protocol/failures.ts'
import { MAX_MESSAGE_MIB } from '../protocol/lines.ts'
import type { List } from '../protocol/lists.ts'
import { type Era, MAX_PAGES } from '../protocol/mcp.ts'
import { type Outcome, outcomeOf } from '../protocol/outcome.ts'
import { fieldsOf, itemsOf, joinFields } from '../protocol/spans.ts'
import { isTooDeep, type JsonObject } from '../support/json.ts'

export interface Reading {
  outcome: Outcome
  /** The items that did arrive, of a list that was not read to its end. */
  part?: Outcome
}

/**
 * Reads every page and joins them into one, since a cursor would not outlive the process that made it.
 * `isEnough` takes the number of items so far, and may end the reading early.
 */
export async function readList(
  { method, field }: List,
  era: Era,
  params: JsonObject | undefined,
  ask: (method: string, params?: JsonObject) => Promise<Outcome>,
  isEnough?: (count: number) => boolean,
): Promise<Reading> {
  const first = await ask(method, params)
  if (!first.result?.includes('"nextCursor"')) return { outcome: first }
  const whole = fieldsOf(first.result)
  const pages: string[] = []
  const cursors = new Set<unknown>()
  const joined = (): Outcome => {
    whole.delete('nextCursor')
    return { result: joinFields(whole.set(field, `[${pages.filter(Boolean).join(',')}]`)) }
  }
  let [size, count] = [0, 0]
  for (let page = whole; ; ) {
    const items = itemsOf(page.get(field) ?? '')
    const text = items.join(',')
    // A cursor that never advances gives the same page again.
    pages.push(text === pages.at(-1) ? '' : text)
    size += pages.at(-1)?.length ?? 0
    count += items.length
    const cursor: unknown = JSON.parse(page.get('nextCursor') ?? 'null')
    // Only in the modern era is an empty string a cursor.
    if (cursor === null || isTooDeep(cursor) || cursors.has(cursor) || (cursor === '' && era === 'legacy'))
      return { outcome: joined() }
    if (cursors.add(cursor).size > MAX_PAGES || size > MAX_MESSAGE_MIB * 2 ** 20 || isEnough?.(count)) {
      const cause = `its answer to ${method} is over the limit of ${MAX_PAGES} pages or ${MAX_MESSAGE_MIB} MiB`
      return { outcome: outcomeOf(new NoAnswer(cause, false)), part: joined() }
    }
    const next = await ask(method, { ...params, cursor })
    if (next.result === undefined) return { outcome: next, part: joined() }
    page = fieldsOf(next.result)
  }
}
