// Compares a call's arguments with its tool's schema. What the schema does not state clearly is never held against them.
import { tryParseExact } from '../../protocol/digits.ts'
import type { Tool } from '../../protocol/mcp.ts'
import { asText, isObject, type JsonObject } from '../../support/json.ts'
import { nearest } from '../../support/suggest.ts'
import { forbidsAll, listOf, sizeOf, unnamedFields } from './keywords.ts'
import { type Parameter, parametersOf } from './parameters.ts'
import { SchemaReader } from './reader.ts'
import { References } from './references.ts'

export interface Checked {
  /** The same object, unless a string was converted. */
  args: JsonObject
  /** Each with the parameter that was likely meant. */
  undeclared: { name: string; meant?: string }[]
  forbidsUndeclared: boolean
}

interface Declared {
  /** Each with the JSON types that it may have, if those are all stated. */
  parameters: Map<string, Parameter & { types?: Set<unknown> }>
  isComplete: boolean
  isClosed: boolean
}

const declarations = new WeakMap<Tool, Declared>()

export function checkArguments(tool: Tool, given: JsonObject): Checked {
  const declared = declarations.get(tool) ?? declarationOf(tool)
  declarations.set(tool, declared)
  const { parameters, isComplete, isClosed } = declared
  const converted = Object.entries(given).flatMap(([name, value]) => {
    const typed = typeof value === 'string' ? convert(value, parameters.get(name)?.types) : undefined
    return typed === undefined ? [] : [[name, typed]]
  })
  const unused = (): Parameter[] => [...parameters.values()].filter(({ name }) => !Object.hasOwn(given, name))
  const names = isComplete ? Object.keys(given).filter((name) => !parameters.has(name)) : []
  return {
    args: converted.length > 0 ? { ...given, ...Object.fromEntries(converted) } : given,
    undeclared: names.map((name, at) => ({
      name,
      meant: at < 5 ? likelyMeant(name, unused(), names.length) : undefined,
    })),
    forbidsUndeclared: isClosed,
  }
}

function declarationOf({ inputSchema }: Tool): Declared {
  const references = new References(inputSchema)
  const reader = new SchemaReader(references)
  const alternatives = reader.alternatives(inputSchema)
  const parts = alternatives.flat()
  const typesOf = (schema: unknown): Set<unknown> | undefined => {
    const stated = reader
      .alternatives(schema)
      .map((all) =>
        all.flatMap(({ type, enum: values }) => [type ?? listOf(values).map((value) => typeof value)].flat()),
      )
    return stated.every((types) => types.length > 0) ? new Set(stated.flat()) : undefined
  }
  const parameters = parametersOf(alternatives, reader).map((one) => ({ ...one, types: typesOf(one.schema) }))
  const mayHideNames = (part: JsonObject): boolean =>
    (typeof part.$ref === 'string' && references.resolve(part.$ref) === undefined) ||
    unnamedFields(part).some((field) => sizeOf(field) > 0) ||
    ['patternProperties', 'dependentSchemas', 'dependencies'].some((keyword) => sizeOf(part[keyword]) > 0)
  const closes = ({ additionalProperties, unevaluatedProperties }: JsonObject): boolean =>
    forbidsAll(additionalProperties) || forbidsAll(unevaluatedProperties)
  const namesFields = (all: readonly JsonObject[]): boolean =>
    all.some((part) => isObject(part.properties) || closes(part))
  // No names and a stated leave for any is how a tool takes free-form arguments.
  const isFreeForm = parameters.length === 0 && parts.some((part) => unnamedFields(part).length > 0)
  return {
    parameters: new Map(parameters.map((one) => [one.name, one])),
    isComplete:
      alternatives.length > 0 &&
      alternatives.every(namesFields) &&
      !reader.isSpent &&
      !isFreeForm &&
      !parts.some(mayHideNames),
    isClosed: alternatives.every((all) => all.some(closes)),
  }
}

/** Undefined unless the parameter takes no string, and this one is the JSON of something that it does take. */
function convert(text: string, types: Set<unknown> | undefined): unknown {
  if (!types || types.has('string')) return undefined
  const json = text.trim()
  if (/^(?:true|false)$/i.test(json)) return types.has('boolean') ? json.toLowerCase() === 'true' : undefined
  const [value] = (tryParseExact(`[${json}]`) as unknown[] | undefined) ?? []
  if (/^-?(?:0|[1-9]\d*)$/.test(json)) return types.has('integer') || types.has('number') ? value : undefined
  if (/^-?(?:0|[1-9]\d*)\.\d+$/.test(json)) return types.has('number') ? value : undefined
  const whole = /^[[{]/.test(json) ? tryParseExact(json) : undefined
  return types.has(Array.isArray(whole) ? 'array' : 'object') ? whole : undefined
}

function likelyMeant(name: string, unused: Parameter[], strayCount: number): string | undefined {
  const simple = (text: string): string => text.toLowerCase().replace(/[^a-z\d]/g, '')
  const typed = simple(name)
  const required = unused.filter((one) => one.required)
  const only = (some: Parameter[]): string | undefined => (some.length === 1 ? some[0]?.name : undefined)
  const overlaps = (one: Parameter): boolean =>
    typed.length > 2 &&
    (simple(one.name).includes(typed) || (one.name.length > 2 && typed.includes(simple(one.name))))
  const mentions = ({ schema }: Parameter): boolean =>
    typed.length > 3 && isObject(schema) && simple(asText(schema.description ?? '')).includes(typed)
  return (
    nearest(
      name,
      unused.map((one) => one.name),
    )[0] ??
    only(unused.filter(overlaps)) ??
    (strayCount === 1 ? only(required) : undefined) ??
    only(unused.filter(mentions)) ??
    (strayCount === 1 ? only(unused) : undefined)
  )
}
