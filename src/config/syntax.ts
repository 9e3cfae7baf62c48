// Parses a config's text, and keeps the line of each value.
import * as jsonc from 'jsonc-parser'
import * as yaml from 'yaml'
import { messageOf, UsageError } from '../support/errors.ts'
import { isObject } from '../support/json.ts'
import type { Path } from './types.ts'

export interface ParsedText {
  value: unknown
  /** The line of a field, or of the nearest thing around it. */
  lineOf(path: Path): number
}

/** A `!!js` value, not yet evaluated, in the form that DSH keeps it. */
export interface Expression {
  __jsExpr: string
}

export function isExpression(value: unknown): value is Expression {
  return isObject(value) && typeof value.__jsExpr === 'string'
}

export const JS_TAG: yaml.ScalarTag = {
  tag: 'tag:yaml.org,2002:js',
  identify: isExpression,
  resolve: (source): Expression => ({ __jsExpr: source }),
  stringify({ value }) {
    const source = (value as Expression).__jsExpr
    return /^[\w.]+$/.test(source) ? source : JSON.stringify(source)
  },
}

const MAX_ALIAS_COUNT = 10_000
const KEY_TWICE = 'this key appears twice. Remove one'

/** The library's own messages for these quote the text, which may be a password that starts with `!` or `*`. */
const YAML_ADVICE: Partial<Record<yaml.ErrorCode, string>> = {
  TAG_RESOLVE_FAILED:
    'a tag cannot be used here. Quote a value that starts with !, and for !!js write ${NAME}',
  BAD_ALIAS: 'this alias has no anchor. Quote a value that starts with *',
  BAD_SCALAR_START: 'YAML reserves this character. Quote a value that starts with it, such as "@scope/name"',
  UNEXPECTED_TOKEN: 'unexpected text. Check the quotes, brackets and indentation',
  MULTIPLE_DOCS: 'a second YAML document starts here. Remove the ---',
}

/** What a line copied from a web page or a chat brings along, and no parser's message names. */
const PASTING_ADVICE = [
  [/^\s*```/, 'this is a Markdown fence. Remove the ``` lines'],
  [/\u00a0/, 'this line holds a no-break space. Type a plain one'],
] as const

/** Parses YAML, or JSON with comments. A number that would be respelt, such as 1.10 or 007, stays text. */
export function parseConfigText(text: string, file: string): ParsedText {
  return refuseTooDeep(file, () =>
    looksLikeJson(text, file) ? parseJson(text, file) : parseYaml(text.replace(/\r(?!\n)/g, '\n'), file),
  )
}

export function looksLikeJson(text: string, file: string): boolean {
  return /^\s*(?:\/[/*]|\{\s*["/])/.test(text) || (/\.jsonc?$/i.test(file) && /^\s*[{[]/.test(text))
}

export function refuseTooDeep<T>(file: string, parse: () => T): T {
  try {
    return parse()
  } catch (error) {
    if (!(error instanceof RangeError || error instanceof ReferenceError)) throw error
    throw new UsageError(`${file}: it nests too deeply, or repeats its aliases too often. Flatten it.`)
  }
}

export function parseJson(text: string, file: string): ParsedText & { root?: jsonc.Node } {
  const errors: jsonc.ParseError[] = []
  const root = jsonc.parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true })
  if (errors[0]) {
    const words = jsonc.printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, ' $&')
    const hint = words.includes('Escape') ? '. Write each \\ as \\\\' : ''
    throw syntaxError(text, file, errors[0].offset, `invalid JSON: ${words.toLowerCase()}${hint}`)
  }
  const toValue = (node: jsonc.Node): unknown => {
    if (node.type === 'array') return node.children?.map(toValue)
    if (node.type === 'number') return asTyped(node.value, text.slice(node.offset, node.offset + node.length))
    if (node.type !== 'object') return node.value
    const fields = new Map<string, unknown>()
    for (const { children: [key, value] = [], offset } of node.children ?? []) {
      if (fields.has(key?.value)) throw syntaxError(text, file, offset, KEY_TWICE)
      fields.set(key?.value, value && toValue(value))
    }
    return Object.fromEntries(fields)
  }
  return {
    root,
    value: root && toValue(root),
    lineOf: lineFinder(text, (path) => root && jsonc.findNodeAtLocation(root, [...path])?.offset),
  }
}

/** With `customTags`, the text is another program's, and its numbers are read as that program reads them. */
export function parseYaml(
  text: string,
  file: string,
  options: yaml.ParseOptions & yaml.SchemaOptions = {},
): ParsedText & { root: yaml.ParsedNode | null } {
  // The library's own warnings would print parts of the text, such as the secret in `TOKEN: {{abc}}`.
  const document = yaml.parseDocument(text, {
    merge: true,
    prettyErrors: false,
    // Its check compares each key with all before it.
    uniqueKeys: false,
    logLevel: 'error',
    ...options,
  })
  const fault = document.errors[0] ?? document.warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED')
  if (fault) throw syntaxError(text, file, fault.pos[0], YAML_ADVICE[fault.code] ?? fault.message)
  const anchors = new Set<string | undefined>()
  yaml.visit(document, {
    Node(_key, node) {
      if (yaml.isAlias(node) && !anchors.has(node.source)) {
        throw syntaxError(text, file, node.range?.[0] ?? 0, `${YAML_ADVICE.BAD_ALIAS}`)
      }
      anchors.add(node.anchor)
      const twin = yaml.isMap(node) && repeatedKey(node)
      if (twin) throw syntaxError(text, file, twin.range?.[0] ?? 0, KEY_TWICE)
      if (!options.customTags && yaml.isScalar(node) && ['number', 'boolean'].includes(typeof node.value)) {
        node.value = asTyped(node.value, node.source ?? '')
      }
    },
  })
  return {
    root: document.contents,
    value: yamlValue(document, file),
    lineOf: lineFinder(text, (path) => (document.getIn(path, true) as yaml.Node | undefined)?.range?.[0]),
  }
}

/** `<<`, whose value is a symbol, may come twice. */
function repeatedKey({ items }: yaml.YAMLMap): yaml.Scalar | undefined {
  const seen = new Set<unknown>()
  for (const { key } of items) {
    if (!yaml.isScalar(key) || typeof key.value === 'symbol') continue
    if (seen.has(key.source)) return key
    seen.add(key.source)
  }
  return undefined
}

/** Some faults, such as a merge of what is not a map, show only now, and the library gives no place for them. */
function yamlValue(document: yaml.Document, file: string): unknown {
  try {
    return document.toJS({ maxAliasCount: MAX_ALIAS_COUNT })
  } catch (error) {
    if (error instanceof RangeError || error instanceof ReferenceError) throw error
    throw new UsageError(`${file}: ${messageOf(error)}. Check each <<: and each tag.`)
  }
}

function asTyped(value: unknown, source: string): unknown {
  return String(value) === source ? value : source
}

export function lineFinder(
  text: string,
  offsetOf: (path: Path) => number | undefined,
): (path: Path) => number {
  let lines: yaml.LineCounter | undefined
  return function lineOf(path): number {
    const offset = offsetOf(path)
    lines ??= linesOf(text)
    if (offset !== undefined) return lines.linePos(offset).line
    return path.length > 0 ? lineOf(path.slice(0, -1)) : 1
  }
}

function linesOf(text: string): yaml.LineCounter {
  const lines = new yaml.LineCounter()
  lines.addNewLine(0)
  for (const { index } of text.matchAll(/\n/g)) lines.addNewLine(index + 1)
  return lines
}

export function syntaxError(text: string, file: string, offset: number, cause: string): UsageError {
  const { line, col: column } = linesOf(text).linePos(offset)
  const pasted = PASTING_ADVICE.find(([sign]) => sign.test(text.split('\n')[line - 1] ?? ''))?.[1]
  return new UsageError(`${file}:${line}:${column}: ${pasted ?? cause} (line ${line}).`)
}
