export type JsonObject = Record<string, unknown>

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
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

export function mapKeys(value: unknown, replace: (key: string) => string): unknown {
  if (Array.isArray(value)) return value.map((item) => mapKeys(item, replace))
  if (!isObject(value)) return value
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [replace(key), mapKeys(item, replace)]),
  )
}
