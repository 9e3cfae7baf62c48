import { toPlainValue } from '../../protocol/digits.ts'
import { isObject, type JsonObject } from '../../support/json.ts'
import { listOf } from './keywords.ts'
import type { Alternative } from './reader.ts'

const TYPES = ['string', 'number', 'integer', 'boolean', 'null', 'object', 'array']

/** The types that every part allows, or nothing if none names a type. */
export function allowedTypes(parts: Alternative): string[] | undefined {
  const lists = parts.map(declaredTypes).filter((types) => types.length > 0)
  if (lists.length === 0) return undefined
  return [...new Set(lists.flat())].filter((type) => lists.every((types) => allows(types, type)))
}

/** The values that every `const` and `enum` allows, or nothing if there is neither. */
export function allowedValues(parts: Alternative): unknown[] | undefined {
  const [first, ...others] = parts.map(listedValues).filter((values) => values.length > 0)
  if (!first) return undefined
  const sets = others.map((values) => new Set(values))
  const values = first.filter((value) => isCompound(value) || sets.every((set) => set.has(value)))
  const types = allowedTypes(parts)
  const fitting = values.filter((value) => !types || allows(types, typeOf(value)))
  // Servers do write `"type": "string", "enum": [1, 2]`, and then mean the values.
  const isSloppy =
    fitting.length === 0 && parts.every((part) => part.type === undefined || listedValues(part).length > 0)
  return isSloppy ? values : fitting
}

/** What a schema with no `type` was written for. */
export function impliedType(parts: Alternative): string {
  if (parts.some((part) => part.properties || isObject(part.additionalProperties))) return 'object'
  return parts.some((part) => part.items || part.prefixItems) ? 'array' : 'any'
}

function declaredTypes({ type, nullable }: JsonObject): string[] {
  const types = [type].flat().filter((one): one is string => TYPES.includes(one as string))
  // OpenAPI's spelling, which servers that are generated from it keep.
  return [...new Set(nullable === true && types.length > 0 ? [...types, 'null'] : types)]
}

function listedValues(part: JsonObject): unknown[] {
  return 'const' in part ? [part.const] : listOf(part.enum)
}

function allows(types: readonly string[], type: string): boolean {
  return types.includes(type) || (type === 'integer' && types.includes('number'))
}

function isCompound(value: unknown): boolean {
  return typeof value === 'object' && value !== null
}

function typeOf(value: unknown): string {
  if (value === null) return 'null'
  if (Array.isArray(value)) return 'array'
  // A number too long for a double is held as a marked string.
  if (typeof value === 'string' && toPlainValue(value) !== value) return 'integer'
  return Number.isInteger(value) ? 'integer' : typeof value
}
