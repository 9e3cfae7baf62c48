import { isObject, type JsonObject } from '../../support/json.ts'
import { labelOf, literal } from './literals.ts'
import { branchesOf, listOf, type Parameter, type SchemaReader } from './reader.ts'

/** How much of a type to spell out. */
export interface Detail {
  /** Levels of nested objects whose fields are shown. */
  depth: number
  enumLength: number
}

const MAX_UNION = 6
const MAX_FIELDS = 8
const TYPE_NAMES = new Set(['string', 'number', 'integer', 'boolean', 'null'])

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
    const types = this.#types(parameter.schema, depth, 0)
    // Leaving an optional parameter out does what null would.
    const shown = parameter.required || types.length === 1 ? types : types.filter((type) => type !== 'null')
    return `${labelOf(parameter)}: ${shown.join('|')}`
  }

  /** The members of the union that `schema` is; one, for a plain type. */
  #types(schema: unknown, depth: number, hops: number): string[] {
    if (!isObject(schema) || this.#reader.isSpent(hops)) return ['any']
    if ('const' in schema) return [literal(schema.const)]
    if (listOf(schema.enum).length > 0)
      return this.#fit(listOf(schema.enum).slice(0, this.#detail.enumLength).map(literal))
    const branches = branchesOf(schema).flatMap((branch) => this.#types(branch, depth, hops + 1))
    if (!schema.properties && branches.some((type) => type !== 'any')) return this.#union(branches)
    const bases = this.#reader.bases(schema)
    if (!schema.properties && !schema.items) {
      const inherited = bases
        .map((base) => this.#types(base, depth, hops + 1))
        .filter(([type]) => type !== 'any')
      if (inherited.length > 1 && this.#reader.parameters(schema).length > 0)
        return [this.#object(schema, depth, hops)]
      if (inherited[0]) return inherited[0]
    }
    const implied = schema.properties ? 'object' : schema.items || schema.prefixItems ? 'array' : 'any'
    const declared = listOf(schema.type).length > 0 ? listOf(schema.type) : [schema.type ?? implied]
    return this.#union(
      declared.slice(0, MAX_UNION).map((type) => {
        if (type === 'object') return this.#object(schema, depth, hops)
        if (type === 'array') return this.#array(schema, depth, hops)
        return TYPE_NAMES.has(type as string) ? (type as string) : 'any'
      }),
    )
  }

  #object(schema: JsonObject, depth: number, hops: number): string {
    if (depth >= this.#detail.depth) return 'object'
    const fields = this.#reader.parameters(schema)
    if (fields.length === 0) {
      const values = this.#types(schema.additionalProperties, depth + 1, hops + 1).join('|')
      return values === 'any' ? 'object' : `{[key]: ${values}}`
    }
    const shown = fields.slice(0, MAX_FIELDS).map((field) => this.declare(field, depth + 1))
    return `{${shown.join(', ')}${fields.length > MAX_FIELDS ? ', …' : ''}}`
  }

  #array(schema: JsonObject, depth: number, hops: number): string {
    const tuple = listOf(schema.prefixItems ?? schema.items)
    if (tuple.length > 0) {
      const shown = tuple.slice(0, MAX_FIELDS).map((item) => this.#types(item, depth, hops + 1).join('|'))
      return `[${shown.join(', ')}${tuple.length > MAX_FIELDS ? ', …' : ''}]`
    }
    const items = this.#types(schema.items, depth, hops + 1)
    return items.length === 1 ? `${items[0]}[]` : `(${items.join('|')})[]`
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
