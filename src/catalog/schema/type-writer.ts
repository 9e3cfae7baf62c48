import { isObject } from '../../support/json.ts'
import { forbidsAll, listOf, unnamedFields } from './keywords.ts'
import { labelOf, literal } from './literals.ts'
import { type Parameter, parametersOf } from './parameters.ts'
import type { Alternative, SchemaReader } from './reader.ts'
import { allowedTypes, allowedValues, impliedType } from './values.ts'

/** How much of a type to spell out. */
export interface Detail {
  /** Levels of nested objects whose fields are shown. */
  depth: number
  enumLength: number
}

const MAX_UNION = 6
const MAX_FIELDS = 8

/** Writes JSON Schemas as TypeScript-like types. */
export class TypeWriter {
  readonly #reader: SchemaReader
  readonly #detail: Detail

  constructor(reader: SchemaReader, detail: Detail) {
    this.#reader = reader
    this.#detail = detail
  }

  /** `name: type`, or `name?: type`. */
  declare(parameter: Parameter, depth = 0): string {
    const { schema, required } = parameter
    const types = this.#types(schema, depth, [])
    // Only as the default does null mean what leaving it out does. Otherwise it often means "clear this".
    const isNullSilent = !required && types.length > 1 && isObject(schema) && schema.default === null
    return `${labelOf(parameter)}: ${types.filter((type) => !isNullSilent || type !== 'null').join('|')}`
  }

  /** The members of the union that `schema` is; one, for a plain type. `outer` are the lists and maps around it. */
  #types(schema: unknown, depth: number, outer: readonly unknown[]): string[] {
    if (outer.includes(schema)) return ['any']
    const alternatives = this.#reader.alternatives(schema, outer.length)
    const types = alternatives.flatMap((parts) => this.#typesOfAlternative(parts, depth, [...outer, schema]))
    return types.length === 0 ? ['never'] : this.#union(types)
  }

  #typesOfAlternative(parts: Alternative, depth: number, outer: readonly unknown[]): string[] {
    const values = allowedValues(parts)
    if (values) return this.#fit(values.slice(0, this.#detail.enumLength).map(literal))
    return (allowedTypes(parts) ?? [impliedType(parts)]).map((type) => {
      if (type === 'object') return this.#object(parts, depth, outer)
      return type === 'array' ? this.#array(parts, depth, outer) : type
    })
  }

  #object(parts: Alternative, depth: number, outer: readonly unknown[]): string {
    if (depth >= this.#detail.depth) return 'object'
    const fields = parametersOf([parts], this.#reader)
    if (fields.length === 0) {
      const values = this.#types({ anyOf: parts.flatMap(unnamedFields) }, depth + 1, outer).join('|')
      return values === 'any' ? 'object' : `{[key]: ${values}}`
    }
    const shown = fields.slice(0, MAX_FIELDS).map((field) => this.declare(field, depth + 1))
    return `{${shown.join(', ')}${fields.length > MAX_FIELDS ? ', …' : ''}}`
  }

  #array(parts: Alternative, depth: number, outer: readonly unknown[]): string {
    const arrayOf = (schema: unknown): string => {
      const items = this.#types(schema, depth, outer)
      return items.length === 1 ? `${items[0]}[]` : `(${items.join('|')})[]`
    }
    const tuple = parts.find((part) => listOf(part.prefixItems ?? part.items).length > 0)
    if (!tuple) {
      const allOf = parts.flatMap(({ items }) => items ?? [])
      return arrayOf(allOf.length > 1 ? { allOf } : allOf[0])
    }
    // Draft-07 calls these two `items` and `additionalItems`.
    const first = listOf(tuple.prefixItems ?? tuple.items)
    const rest = tuple.prefixItems ? tuple.items : tuple.additionalItems
    const shown = first.slice(0, MAX_FIELDS).map((item) => this.#types(item, depth, outer).join('|'))
    if (first.length > MAX_FIELDS) shown.push('…')
    else if (isObject(rest) && !forbidsAll(rest)) shown.push(`...${arrayOf(rest)}`)
    return `[${shown.join(', ')}]`
  }

  /** As many values as fit. Even a few show the spelling that the others follow. */
  #fit(values: readonly string[]): string[] {
    let length = 0
    for (const [at, value] of values.entries()) {
      length += value.length + 1
      if (at > 0 && length > this.#detail.enumLength) return [...values.slice(0, at), '…']
    }
    return [...values]
  }

  #union(types: readonly string[]): string[] {
    const known = [...new Set(types)].filter((type) => type !== '…')
    const all = types.includes('…') ? [...known, '…'] : known
    return all.length > MAX_UNION ? this.#fit(all) : all
  }
}
