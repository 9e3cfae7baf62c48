import { isObject, type JsonObject } from '../../support/json.ts'

/** Many references may lead to one large object, and counting its keys takes as long as listing them. */
const sizes = new WeakMap<object, number>()

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : []
}

/** How many members a keyword's list or map has. */
export function sizeOf(value: unknown): number {
  if (!isObject(value)) return Array.isArray(value) ? value.length : 0
  const size = sizes.get(value) ?? Object.keys(value).length
  sizes.set(value, size)
  return size
}

/** `{"not": {}}` is how generators write `false`, and `undefined` in a union. */
export function forbidsAll(schema: unknown): boolean {
  if (!isObject(schema)) return schema === false
  return schema.not === true || (isObject(schema.not) && sizeOf(schema.not) === 0)
}

/** The schemas for the fields that an object does not list by name. */
export function unnamedFields({ patternProperties, additionalProperties }: JsonObject): unknown[] {
  const patterned = isObject(patternProperties) ? Object.values(patternProperties) : []
  return [...patterned, additionalProperties].filter((field) => field !== undefined && !forbidsAll(field))
}
