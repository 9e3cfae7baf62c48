// Changes to decoded JSON that give the very same value back when there is nothing to change.
import type { JsonObject } from '../support/json.ts'

/** A field that is changed to undefined is removed. */
export function patch(value: JsonObject, changes: JsonObject): JsonObject {
  if (Object.keys(changes).every((name) => value[name] === changes[name])) return value
  return Object.fromEntries(Object.entries({ ...value, ...changes }).filter(([, item]) => item !== undefined))
}

/** Takes one item in the place of a list, too. An item that is changed to undefined is removed. */
export function patchEach(list: unknown, change: (item: unknown) => unknown): unknown[] {
  const items = Array.isArray(list) ? list : list == null ? [] : [list]
  const changed = items.map(change)
  return changed.every((item, at) => item === items[at])
    ? items
    : changed.filter((item) => item !== undefined)
}

export type Checks = Record<string, (value: unknown) => boolean>

/** Removes each of these optional fields that fails its check, as a null does. */
export function keepValid(value: JsonObject, checks: Checks): JsonObject {
  const wrong = Object.keys(value).filter(
    (name) => Object.hasOwn(checks, name) && !checks[name]?.(value[name]),
  )
  return wrong.length === 0 ? value : patch(value, Object.fromEntries(wrong.map((name) => [name, undefined])))
}
