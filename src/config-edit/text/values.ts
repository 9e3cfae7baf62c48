import type { Path } from '../../config/types.ts'
import { isObject, type JsonObject } from '../../support/json.ts'

// A value that anyone else holds is never changed in place, so what an edit left alone is still the same object.

/** Deep equality. The order of keys does not count. */
export function isSame(a: unknown, b: unknown): boolean {
  if (Object.is(a, b)) return true
  if (Array.isArray(a)) {
    return Array.isArray(b) && a.length === b.length && a.every((item, at) => isSame(item, b[at]))
  }
  if (a instanceof Date) return b instanceof Date && Object.is(a.getTime(), b.getTime())
  if (!isObject(a) || !isObject(b)) return false
  const keys = Object.keys(a)
  return (
    keys.length === Object.keys(b).length &&
    keys.every((key) => Object.hasOwn(b, key) && isSame(a[key], b[key]))
  )
}

export function getIn(value: unknown, path: Path): unknown {
  return path.reduce<unknown>(
    (parent, key) =>
      typeof parent === 'object' && parent && Object.hasOwn(parent, key)
        ? (parent as JsonObject)[key]
        : undefined,
    value,
  )
}

/**
 * A copy with one value set, and any missing map on the way made. `undefined` removes the value. The maps in
 * `owned` are the caller's alone, and change in place. Each new copy joins them.
 */
export function setIn(parent: unknown, [key, ...rest]: Path, value: unknown, owned?: Set<unknown>): unknown {
  if (key === undefined) return value
  const child = setIn(getIn(parent, [key]), rest, value, typeof key === 'string' ? owned : undefined)
  if (typeof key === 'number')
    return asList(parent).toSpliced(key, 1, ...(child === undefined ? [] : [child]))
  const copy = owned?.has(parent) ? asMap(parent) : { ...asMap(parent) }
  owned?.add(copy)
  if (child === undefined) delete copy[key]
  // Assigning to `__proto__` would make no field.
  else
    Object.defineProperty(copy, key, { value: child, enumerable: true, writable: true, configurable: true })
  return copy
}

export function asList(value: unknown): unknown[] {
  return Array.isArray(value) ? value : []
}

export function asMap(value: unknown): JsonObject {
  return isObject(value) ? value : {}
}

/** True of a map of servers, and never of one server. */
export function isMapOfMaps(value: unknown): boolean {
  return isObject(value) && Object.values(value).every(isObject)
}

/** The map without its fields that are undefined or empty. */
export function compact(fields: JsonObject): JsonObject {
  const isEmpty = (value: unknown): boolean => value == null || isSame(value, []) || isSame(value, {})
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => !isEmpty(value)))
}

/** What tells a row or a server from its neighbours in a list, however it is edited. */
export function identityOf(item: unknown): string | null {
  const { id, serverName, config } = asMap(item)
  const name = id ?? serverName ?? asMap(config).serverName
  return typeof name === 'string' ? name : null
}
