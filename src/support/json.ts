export type JsonObject = Record<string, unknown>

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

/** Far past any real message, and well short of where recursion, `JSON.stringify` included, runs out of stack. */
export const MAX_DEPTH = 200

export function isTooDeep(value: unknown, depth = MAX_DEPTH): boolean {
  if (typeof value !== 'object' || value === null) return false
  return depth === 0 || Object.values(value).some((item) => isTooDeep(item, depth - 1))
}

/** A foreign value as text. `String` would throw on `{"toString": 0}`, and hide what any other object says. */
export function asText(value: unknown): string {
  if (typeof value !== 'object') return String(value)
  return isTooDeep(value) ? '(JSON that nests too deeply)' : JSON.stringify(value)
}

/** Copies a JSON value with each string replaced. `key` is the nearest property name above the string. */
export function mapStrings<T>(value: T, replace: (text: string, key: string) => unknown, key = ''): T {
  if (typeof value === 'string') return replace(value, key) as T
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, replace, key)) as T
  if (!isObject(value)) return value
  return Object.fromEntries(
    Object.entries(value).map(([name, item]) => [name, mapStrings(item, replace, name)]),
  ) as T
}

/** In an order that no locale changes, for text that is hashed. */
export function sortedEntries<Value>(map: Record<string, Value>): [string, Value][] {
  return Object.entries(map).sort(([a], [b]) => (a < b ? -1 : 1))
}

export function mapKeys(value: unknown, replace: (key: string) => string): unknown {
  if (Array.isArray(value)) return value.map((item) => mapKeys(item, replace))
  if (!isObject(value)) return value
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [replace(key), mapKeys(item, replace)]),
  )
}

/** A replacer with which equal values give one JSON text. */
export function inKeyOrder(_key: string, value: unknown): unknown {
  return isObject(value) ? Object.fromEntries(sortedEntries(value)) : value
}
