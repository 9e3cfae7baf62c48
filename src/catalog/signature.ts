import type { Tool } from '../protocol/mcp.ts'
import type { JsonObject } from '../support/json.ts'
import { oneLine } from '../support/text.ts'
import { sizeOf, unnamedFields } from './schema/keywords.ts'
import { labelOf } from './schema/literals.ts'
import { parametersOf } from './schema/parameters.ts'
import { SchemaReader } from './schema/reader.ts'
import { References } from './schema/references.ts'
import { type Detail, TypeWriter } from './schema/type-writer.ts'
import { firstSentence } from './text.ts'

export const DEFAULT_LIMIT = 6

const MAX_SIGNATURE_LENGTH = 320
/** Required parameters may run past the usual length, since no call works without them. */
const MAX_REQUIRED_LENGTH = 600
const MAX_PARAMETERS = 60
const MAX_SUMMARY_LENGTH = 130
const MAX_NAME_LENGTH = 200

const FULL: Detail = { depth: 2, enumLength: 120 }
const SHALLOW: Detail = { depth: 1, enumLength: 80 }
const FLAT: Detail = { depth: 0, enumLength: 64 }

/** Ever shorter ways to write the required and the optional parameters. */
const STYLES: readonly [required: Detail, optional: Detail][] = [
  [FULL, FULL],
  [FULL, SHALLOW],
  [FULL, FLAT],
  [SHALLOW, FLAT],
  [FLAT, FLAT],
]

/** An answer gives each signature as text and as data. */
const signatures = new WeakMap<Tool, string>()

/** A tool's parameters on one bounded line, required first: `(path: string, mode?: "a"|"b")`. */
export function signature(tool: Tool): string {
  const text = signatures.get(tool) ?? writeSignature(tool)
  signatures.set(tool, text)
  return text
}

function writeSignature(tool: Tool): string {
  const references = new References(tool.inputSchema)
  const root = new SchemaReader(references)
  const alternatives = root.alternatives(tool.inputSchema)
  const parameters = parametersOf(alternatives, root)
  if (parameters.length === 0) return root.isSpent || alternatives.flat().some(takesAnyName) ? '(…)' : '()'
  const shown = parameters.slice(0, MAX_PARAMETERS)
  const requiredCount = shown.filter(({ required }) => required).length
  let parts: string[] = []
  for (const [required, optional] of STYLES) {
    const reader = new SchemaReader(references)
    parts = shown.map((one) => new TypeWriter(reader, one.required ? required : optional).declare(one))
    if (lengthOf(parts) <= MAX_SIGNATURE_LENGTH) break
    // Optional parameters give way before the shape of a required one does.
    if (optional === FLAT && lengthOf(parts.slice(0, requiredCount)) <= MAX_SIGNATURE_LENGTH) break
  }
  // Still too long: from the end, parameters lose their types, and then their places.
  const limit = (): number => (parts.length > requiredCount ? MAX_SIGNATURE_LENGTH : MAX_REQUIRED_LENGTH)
  for (const [at, parameter] of [...shown.entries()].reverse()) {
    const allowed = parameter.required ? MAX_REQUIRED_LENGTH : MAX_SIGNATURE_LENGTH
    const length = lengthOf(parameter.required ? parts.slice(0, requiredCount) : parts)
    if (length > allowed) parts[at] = labelOf(parameter)
  }
  while (lengthOf(parts) > limit()) parts.pop()
  if (parts.length < parameters.length) parts.push(`…${parameters.length - parts.length} more`)
  return `(${parts.join(', ')})`
}

/** The first sentence of the description, or else the title, on one bounded line. */
export function summary(tool: Tool): string {
  const texts = [tool.description, tool.title, tool.annotations?.title]
  const text = texts.find((one): one is string => typeof one === 'string' && /\S/.test(one)) ?? ''
  const opening = text.slice(0, 2000).replace(/^[\s#]+/, '')
  const sentence = firstSentence(opening)
  // "Returns:" says nothing without the list that follows.
  return oneLine(/[:：]$/.test(sentence.trimEnd()) ? opening : sentence, MAX_SUMMARY_LENGTH)
}

/** One line of a search answer. `name` is what the model passes as `tool`. */
export function hitLine(name: string, tool: Tool, withSignature: boolean): string {
  const head = oneLine(name, MAX_NAME_LENGTH) + (withSignature ? signature(tool) : '')
  const text = summary(tool)
  return text === '' ? head : `${head} - ${text}`
}

/** Generators write `additionalProperties: true` for tools that take nothing, so only a stated type counts. */
function takesAnyName(schema: JsonObject): boolean {
  return unnamedFields(schema).some((field) => sizeOf(field) > 0)
}

function lengthOf(parts: readonly string[]): number {
  return parts.reduce((length, part) => length + part.length + 2, 0)
}
