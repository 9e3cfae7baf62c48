import { isReference, joinParts, type Part } from '../../config/references.ts'
import { type Expression, isExpression } from '../../config/syntax.ts'
import { escapeReferences } from '../../config/variables.ts'
import { isObject } from '../../support/json.ts'
import { splitText } from './references.ts'

// DSH reads a variable with `!!js`. Nothing here evaluates one.

const STRING = String.raw`"(?:[^"\\\n]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*"|'[^'\\\n]*'`
const VARIABLE = String.raw`process\.env\.(?<name>[A-Za-z_]\w*)`
const TERM = new RegExp(
  String.raw`\s*(?:(?<text>${STRING})|${VARIABLE}|\(process\.env\.(?<optional>[A-Za-z_]\w*) *\|\| *(?<fallback>${STRING})\))\s*(?:\+(?=.)|$)`,
  'gy',
)

/** Text without references stays text. Beside a reference, it is a quoted string and so never code. */
export function toExpression(text: string): string | Expression {
  const parts = splitText(text)
  if (!parts.some(isReference)) return parts.join('')
  const terms = parts.map((part) => {
    if (!isReference(part)) return asString(part)
    const read = part.name.includes('-') ? `process.env["${part.name}"]` : `process.env.${part.name}`
    return part.fallback === undefined ? read : `(${read} || ${asString(part.fallback)})`
  })
  return { __jsExpr: terms.join(' + ') }
}

/** A row's value in our file's syntax. An expression that does more than read variables is kept as it is. */
export function fromRowValue(value: unknown, key = ''): unknown {
  if (key === 'envFrom') return value
  if (typeof value === 'string') return escapeReferences(value)
  if (isExpression(value)) {
    const source = value.__jsExpr.trim()
    const parts = source.startsWith('`') ? readTemplate(source) : readSum(source)
    return parts?.some(isReference) ? joinParts(parts) : value
  }
  if (Array.isArray(value)) return value.map((item) => fromRowValue(item))
  if (!isObject(value)) return value
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, fromRowValue(item, name)]))
}

export function holdsExpression(value: unknown): boolean {
  return (
    isExpression(value) || (typeof value === 'object' && Object.values(value ?? {}).some(holdsExpression))
  )
}

/** Single quotes read better inside YAML's double ones. */
function asString(text: string): string {
  return /^[\w :=/.?&@-]*$/.test(text) ? `'${text}'` : JSON.stringify(text)
}

function readSum(source: string): Part[] | undefined {
  const terms = [...source.matchAll(TERM)]
  if (terms.map(([whole]) => whole).join('') !== source) return undefined
  const unquote = (text: string): string =>
    text[0] === '"' ? JSON.parse(text.replaceAll('\t', '\\t')) : text.slice(1, -1)
  const parts = terms.map(({ groups: { text, name, optional, fallback } = {} }): Part => {
    return text ? unquote(text) : { name: name ?? optional ?? '', fallback: fallback && unquote(fallback) }
  })
  return parts.some((part) => isReference(part) && part.fallback?.includes('}')) ? undefined : parts
}

function readTemplate(source: string): Part[] | undefined {
  const pieces = /^`([^`\\]*)`$/.exec(source)?.[1]?.split(new RegExp(String.raw`\$\{${VARIABLE}\}`))
  if (pieces?.some((piece) => piece.includes('${'))) return undefined
  return pieces?.map((piece, at) => (at % 2 ? { name: piece } : piece))
}
