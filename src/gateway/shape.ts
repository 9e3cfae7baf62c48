// Says in a line what a result holds, so that a script over it can be written without reading it.
import { isObject } from '../support/json.ts'
import { oneLine, plural } from '../support/text.ts'
import type { ScriptResult } from './script/messages.ts'

const MAX_LENGTH = 700
const MAX_DEPTH = 6
const MAX_FIELDS = 30
const SAMPLED_ITEMS = 200
/** Parsing more would hold up the host. */
const MAX_PARSED_LENGTH = 32 * 2 ** 20

/** Such as `{rows: [5000 × {id: number, note?: string|null}]}`. Undefined for text that is not JSON. */
export function shapeOfJson(text: string): string | undefined {
  const value = decode(text)
  return value && shapeOf(value[0])
}

/** Its shape, and how it starts. */
export function sketchOf({ text, rest }: ScriptResult): string {
  const start = JSON.stringify(oneLine(text, 160))
  const shape = shapeOfJson(text)
  if (shape) return `json ${shape}, starting ${start}`
  const [others] = decode(rest ?? '') ?? []
  const structure =
    isObject(others) && others.structuredContent !== undefined ? shapeOf(others.structuredContent) : undefined
  return `text of ${plural(text.length, 'character')} that is not JSON, starting ${start}${structure ? `; json is its structure, ${structure}` : ''}`
}

function decode(text: string): [unknown] | undefined {
  try {
    return text.length <= MAX_PARSED_LENGTH ? [JSON.parse(text)] : undefined
  } catch {
    return undefined
  }
}

function shapeOf(value: unknown): string {
  for (let depth = MAX_DEPTH; ; depth--) {
    const shape = unionOf([value], depth)
    if (shape.length <= MAX_LENGTH || depth === 1) return oneLine(shape, MAX_LENGTH)
  }
}

/** Of all the values that were found at one place. */
function unionOf(values: unknown[], depth: number): string {
  const [objects, lists] = [values.filter(isObject), values.filter((value) => Array.isArray(value))]
  const plain = values.flatMap((value) =>
    value === null ? 'null' : typeof value === 'object' ? [] : typeof value,
  )
  const kinds = [
    ...(objects.length > 0 ? [depth > 0 ? objectShape(objects, depth) : '{…}'] : []),
    ...(lists.length > 0 ? [depth > 0 ? listShape(lists, depth) : '[…]'] : []),
    ...new Set(plain),
  ]
  return kinds.join('|')
}

function listShape(lists: unknown[][], depth: number): string {
  const items = sample(lists.flatMap(sample))
  const count = lists.length === 1 && items.length > 0 ? `${lists[0]?.length} × ` : ''
  return `[${count}${unionOf(items, depth - 1)}]`
}

function objectShape(objects: Record<string, unknown>[], depth: number): string {
  const names = [...new Set(objects.flatMap((object) => Object.keys(object)))]
  // So many names are data, as in a map from ids to records.
  const shown = names.slice(0, names.length > 3 * MAX_FIELDS ? 2 : MAX_FIELDS)
  const fields = shown.map((name) => {
    const found = objects.filter((object) => Object.hasOwn(object, name)).map((object) => object[name])
    const label = /^[\w$]{1,60}$/.test(name) ? name : JSON.stringify(name.slice(0, 60))
    return `${label}${found.length < objects.length ? '?' : ''}: ${unionOf(found, depth - 1)}`
  })
  return `{${[...fields, ...(names.length > shown.length ? [`…${names.length - shown.length} more`] : [])].join(', ')}}`
}

function sample(items: unknown[]): unknown[] {
  const step = Math.ceil(items.length / SAMPLED_ITEMS)
  return step <= 1
    ? items
    : Array.from({ length: Math.ceil(items.length / step) }, (_, at) => items[at * step])
}
