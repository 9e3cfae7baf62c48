import { isObject } from '../../support/json.ts'
import { forbidsAll, listOf } from './keywords.ts'
import type { Alternative, SchemaReader } from './reader.ts'

export interface Parameter {
  name: string
  required: boolean
  schema: unknown
}

interface Fields {
  /** Each with all the schemas that it must satisfy. */
  properties: Map<string, unknown[]>
  required: Set<string>
}

/** The fields that any alternative has, or gains on a condition. Those that all of them require come first. */
export function parametersOf(alternatives: readonly Alternative[], reader: SchemaReader): Parameter[] {
  const [first = []] = alternatives
  const sets = alternatives.map((parts) => new Set(parts))
  const shared = new Set(first.filter((part) => sets.every((parts) => parts.has(part))))
  const fields = fieldsOf([...shared])
  addBranches(
    fields,
    alternatives.map((parts) => fieldsOf(parts.filter((part) => !shared.has(part)))),
  )
  addBranches(fields, [[], ...reader.conditionals(alternatives)].map(fieldsOf))
  const all = [...new Set([...fields.properties.keys(), ...fields.required])].flatMap((name) => {
    const allOf = fields.properties.get(name) ?? []
    const schema = allOf.length > 1 ? { allOf } : allOf[0]
    return allOf.some(forbidsAll) ? [] : { name, required: fields.required.has(name), schema }
  })
  return [...all.filter((one) => one.required), ...all.filter((one) => !one.required)]
}

function fieldsOf(parts: Alternative): Fields {
  const fields: Fields = { properties: new Map(), required: new Set() }
  for (const { properties, required } of parts) {
    for (const [name, field] of Object.entries(isObject(properties) ? properties : {}))
      append(fields.properties, name, field)
    for (const name of listOf(required)) if (typeof name === 'string') fields.required.add(name)
  }
  return fields
}

/** A union offers the fields of any branch, and requires only those that every branch does. */
function addBranches({ properties, required }: Fields, branches: readonly Fields[]): void {
  const choices = new Map<string, unknown[]>()
  for (const branch of branches) {
    for (const [name, allOf] of branch.properties)
      if (!allOf.some(forbidsAll)) append(choices, name, { allOf })
  }
  for (const [name, anyOf] of choices) {
    // A branch that says nothing of a shared field leaves it as wide as it was.
    if (!properties.has(name) || anyOf.length === branches.length) append(properties, name, { anyOf })
  }
  for (const name of branches[0]?.required ?? []) {
    if (branches.every((branch) => branch.required.has(name))) required.add(name)
  }
}

function append(lists: Map<string, unknown[]>, name: string, item: unknown): void {
  const list = lists.get(name)
  if (list) list.push(item)
  else lists.set(name, [item])
}
