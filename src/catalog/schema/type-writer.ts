import { isObject, type JsonObject } from '../../support/json.ts'
import { labelOf, literal } from './literals.ts'
import { resolve } from './references.ts'

export interface Parameter {
  name: string
  required: boolean
  schema: unknown
}

/** How much of a type to spell out. */
export interface Detail {
  /** Levels of nested objects whose fields are shown. */
  depth: number
  enumLength: number
}

const MAX_STEPS = 2000
const MAX_HOPS = 12
const MAX_BRANCHES = 100
const MAX_FIELDS = 8
const TYPE_NAMES = new Set(['string', 'number', 'integer', 'boolean', 'null'])

/** Writes JSON Schemas as TypeScript-like types. Work is bounded, whatever the schema's size or cycles. */
export class TypeWriter {
  readonly #root: JsonObject
  readonly #detail: Detail
  #steps = 0

  constructor(root: JsonObject, detail: Detail) {
    this.#root = root
    this.#detail = detail
  }

  /** The fields of an object, required first, through `$ref`, `allOf` and unions. */
  parameters(schema: unknown = this.#root): Parameter[] {
    const { properties, required } = this.#fieldsOf(schema, 0)
    const all = [...new Set([...properties.keys(), ...required])].map((name) => ({
      name,
      required: required.has(name),
      schema: properties.get(name),
    }))
    return [...all.filter((one) => one.required), ...all.filter((one) => !one.required)]
  }

  /** `name: type`, or `name?: type`. */
  declare(parameter: Parameter, depth = 0): string {
    const types = this.#types(parameter.schema, depth, 0)
    // Leaving an optional parameter out does what null would.
    const shown = parameter.required || types.length === 1 ? types : types.filter((type) => type !== 'null')
    return `${labelOf(parameter)}: ${shown.join('|')}`
  }

  #fieldsOf(schema: unknown, hops: number): { properties: Map<string, unknown>; required: Set<string> } {
    const properties = new Map<string, unknown>()
    const required = new Set<string>()
    if (!isObject(schema) || this.#isSpent(hops)) return { properties, required }
    const own = isObject(schema.properties) ? Object.entries(schema.properties) : []
    for (const [name, field] of own) if (field !== false) properties.set(name, field)
    for (const name of listOf(schema.required)) if (typeof name === 'string') required.add(name)
    for (const base of this.#bases(schema)) {
      const fields = this.#fieldsOf(base, hops + 1)
      for (const [name, field] of fields.properties) if (!properties.has(name)) properties.set(name, field)
      for (const name of fields.required) required.add(name)
    }
    const branches = branchesOf(schema).map((branch) => this.#fieldsOf(branch, hops + 1))
    const inherited = new Set(properties.keys())
    for (const branch of branches) {
      for (const [name, field] of branch.properties) {
        if (inherited.has(name)) continue
        properties.set(name, properties.has(name) ? { anyOf: [properties.get(name), field] } : field)
      }
    }
    for (const name of branches[0]?.required ?? []) {
      if (branches.every((branch) => branch.required.has(name))) required.add(name)
    }
    return { properties, required }
  }

  /** The members of the union that `schema` is; one, for a plain type. */
  #types(schema: unknown, depth: number, hops: number): string[] {
    if (!isObject(schema) || this.#isSpent(hops)) return ['any']
    if ('const' in schema) return [literal(schema.const)]
    if (listOf(schema.enum).length > 0) return this.#values(listOf(schema.enum))
    const branches = branchesOf(schema).flatMap((branch) => this.#types(branch, depth, hops + 1))
    if (!schema.properties && branches.some((type) => type !== 'any')) return union(branches)
    const bases = this.#bases(schema)
    if (!schema.properties && !schema.items) {
      const inherited = bases
        .map((base) => this.#types(base, depth, hops + 1))
        .filter(([type]) => type !== 'any')
      if (inherited.length > 1 && this.parameters(schema).length > 0)
        return [this.#object(schema, depth, hops)]
      if (inherited[0]) return inherited[0]
    }
    const implied = schema.properties ? 'object' : schema.items || schema.prefixItems ? 'array' : 'any'
    const declared = listOf(schema.type).length > 0 ? listOf(schema.type) : [schema.type ?? implied]
    return union(
      declared.slice(0, MAX_BRANCHES).map((type) => {
        if (type === 'object') return this.#object(schema, depth, hops)
        if (type === 'array') return this.#array(schema, depth, hops)
        return TYPE_NAMES.has(type as string) ? (type as string) : 'any'
      }),
    )
  }

  #object(schema: JsonObject, depth: number, hops: number): string {
    if (depth >= this.#detail.depth) return 'object'
    const fields = this.parameters(schema)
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
  #values(values: readonly unknown[]): string[] {
    const shown: string[] = []
    let length = 0
    for (const value of values) {
      const text = literal(value)
      length += text.length + 1
      if (shown.length > 0 && length > this.#detail.enumLength) return [...shown, '…']
      shown.push(text)
    }
    return shown
  }

  #bases(schema: JsonObject): unknown[] {
    const target = typeof schema.$ref === 'string' ? [resolve(this.#root, schema.$ref)] : []
    return [...target, ...listOf(schema.allOf).slice(0, MAX_HOPS)]
  }

  #isSpent(hops: number): boolean {
    return hops > MAX_HOPS || ++this.#steps > MAX_STEPS
  }
}

function union(types: readonly string[]): string[] {
  const known = [...new Set(types)].filter((type) => type !== '…')
  return types.includes('…') ? [...known, '…'] : known
}

function branchesOf(schema: JsonObject): unknown[] {
  return listOf(schema.anyOf ?? schema.oneOf).slice(0, MAX_BRANCHES)
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : []
}
