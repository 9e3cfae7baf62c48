import { isObject, type JsonObject } from '../../support/json.ts'
import { resolve } from './references.ts'

export interface Parameter {
  name: string
  required: boolean
  schema: unknown
}

interface Fields {
  properties: Map<string, unknown>
  required: Set<string>
}

const MAX_STEPS = 10_000
const MAX_HOPS = 12
const MAX_BRANCHES = 100

/** Follows `$ref`, `allOf` and unions on a budget, so that no size or cycle can make it slow. */
export class SchemaReader {
  readonly #root: JsonObject
  #steps = 0

  constructor(root: JsonObject) {
    this.#root = root
  }

  /** The fields of an object, required first. */
  parameters(schema: unknown): Parameter[] {
    const { properties, required } = this.#fieldsOf(schema, 0)
    const all = [...new Set([...properties.keys(), ...required])].map((name) => ({
      name,
      required: required.has(name),
      schema: properties.get(name),
    }))
    return [...all.filter((one) => one.required), ...all.filter((one) => !one.required)]
  }

  /** The schemas that `schema` takes in whole. */
  bases(schema: JsonObject): unknown[] {
    const target = typeof schema.$ref === 'string' ? [resolve(this.#root, schema.$ref)] : []
    return [...target, ...listOf(schema.allOf).slice(0, MAX_BRANCHES)]
  }

  /** Takes one step of the budget. `hops` is how many schemas lead to this one. */
  isSpent(hops: number): boolean {
    return ++this.#steps > MAX_STEPS || hops > MAX_HOPS
  }

  #fieldsOf(schema: unknown, hops: number): Fields {
    const properties = new Map<string, unknown>()
    const required = new Set<string>()
    if (!isObject(schema) || this.isSpent(hops)) return { properties, required }
    const own = isObject(schema.properties) ? Object.entries(schema.properties) : []
    this.#steps += own.length + listOf(schema.required).length
    for (const [name, field] of own) if (field !== false) properties.set(name, field)
    for (const name of listOf(schema.required)) if (typeof name === 'string') required.add(name)
    for (const base of this.bases(schema)) {
      const fields = this.#fieldsOf(base, hops + 1)
      for (const [name, field] of fields.properties) if (!properties.has(name)) properties.set(name, field)
      for (const name of fields.required) required.add(name)
    }
    const branches = branchesOf(schema).map((branch) => this.#fieldsOf(branch, hops + 1))
    addBranches({ properties, required }, branches)
    return { properties, required }
  }
}

export function branchesOf(schema: JsonObject): unknown[] {
  return listOf(schema.anyOf ?? schema.oneOf).slice(0, MAX_BRANCHES)
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : []
}

/** A union offers the fields of any branch, and requires only those that every branch does. */
function addBranches({ properties, required }: Fields, branches: readonly Fields[]): void {
  const choices = new Map<string, unknown[]>()
  for (const branch of branches) {
    for (const [name, field] of branch.properties) choices.set(name, [...(choices.get(name) ?? []), field])
  }
  for (const [name, anyOf] of choices) if (!properties.has(name)) properties.set(name, { anyOf })
  for (const name of branches[0]?.required ?? []) {
    if (branches.every((branch) => branch.required.has(name))) required.add(name)
  }
}
