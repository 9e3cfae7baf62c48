import { type AST, getStaticTOMLValue, ParseError, parseTOML } from 'toml-eslint-parser'
import { lineFinder, syntaxError } from '../../config/syntax.ts'
import type { Path } from '../../config/types.ts'
import { isObject, type JsonObject } from '../../support/json.ts'
import type { Syntax } from './document.ts'
import { reconcile } from './reconcile.ts'
import {
  breakBefore,
  deletion,
  indentAt,
  insertion,
  lineEnd,
  type Splice,
  skipBack,
  type TextNode,
  type Writer,
} from './tree.ts'
import { asMap, isSame } from './values.ts'

/** A `[header]` or a `key = value`. One table's statements may be spread over the file. */
interface Statement {
  path: Path
  /** The path of the header that it stands under. */
  section: Path
  sectionEnd: number
  start: number
  end: number
  value?: AST.TOMLContentNode
}

const writer = {
  value: inline,
  member: (key: string | undefined, value: unknown) =>
    key === undefined ? inline(value) : pair([key], value),
} satisfies Writer

export const toml: Syntax = (text, file) => {
  const program = parse(text, file)
  const statements = statementsOf(program)
  const value = getStaticTOMLValue(program)
  return {
    value,
    lineOf: lineFinder(
      text,
      (path) => statements.find((one) => path.every((key, at) => one.path[at] === key))?.start,
    ),
    spell: writer.member,
    splicesTo: (next) => editTable(text, statements, [], asMap(value), asMap(next)),
  }
}

function parse(text: string, file: string): AST.TOMLProgram {
  try {
    // The parser gives a wrong range for a 0 at the very end.
    return parseTOML(`${text}\n`, { tomlVersion: '1.1' })
  } catch (error) {
    if (!(error instanceof ParseError)) throw error
    throw syntaxError(text, file, error.index, `invalid TOML: ${error.message.toLowerCase()}`)
  }
}

function statementsOf(program: AST.TOMLProgram): Statement[] {
  const { body } = program.body[0]
  const pairs = (nodes: AST.TOMLKeyValue[], section: Path): Statement[] =>
    nodes.map(({ key, value, range: [start, end] }) => {
      const sectionEnd = nodes.at(-1)?.range[1] ?? end
      return { path: [...section, ...keysOf(key)], section, sectionEnd, start, end, value }
    })
  const tables = body.flatMap((node) => {
    if (node.type !== 'TOMLTable') return []
    const { resolvedKey: path, range, key } = node
    const header = { path, section: path, sectionEnd: range[1], start: range[0], end: key.range[1] }
    return [header, ...pairs(node.body, path)]
  })
  return [
    ...pairs(
      body.filter((node) => node.type === 'TOMLKeyValue'),
      [],
    ),
    ...tables,
  ]
}

/** `statements` are those at or under `path`. */
function editTable(
  text: string,
  statements: Statement[],
  path: Path,
  old: JsonObject,
  next: JsonObject,
): Splice[] {
  const byKey = new Map<unknown, Statement[]>()
  const under = (key: unknown): Statement[] => byKey.get(key) ?? []
  for (const one of statements) {
    const key = one.path[path.length]
    byKey.set(key, under(key))
    under(key).push(one)
  }
  const edits: Splice[] = []
  const tables: Splice[] = []
  // New keys of a table that has no header yet.
  const loose: JsonObject = {}
  const end = lineEnd(text, statements.at(-1)?.sectionEnd ?? text.length)
  const own = statements.filter(({ section }) => section.length <= path.length)
  const pairOf = (key: string): Statement | undefined =>
    under(key).find((one) => one.value && one.path.length === path.length + 1)
  // A table that becomes something else is removed, and written anew.
  const stays = (key: string): boolean =>
    Object.hasOwn(old, key) &&
    Object.hasOwn(next, key) &&
    (isSame(old[key], next[key]) || (isObject(old[key]) && isObject(next[key])) || pairOf(key) !== undefined)
  let previous = own.at(-1)

  for (const key of Object.keys(old)) {
    if (!stays(key)) edits.push(...under(key).map((one) => remove(text, one)))
  }
  for (const [key, value] of Object.entries(next)) {
    const inner = [...path, key]
    if (stays(key)) {
      const direct = pairOf(key)
      previous = direct ?? previous
      if (isSame(old[key], value)) continue
      const node = direct?.value && toNode(direct.value)
      if (node)
        edits.push(...(reconcile(text, node, old[key], value, writer) ?? [{ ...node, text: inline(value) }]))
      else edits.push(...editTable(text, under(key), inner, asMap(old[key]), asMap(value)))
    } else if (previous && (!isObject(value) || path.length > 1)) {
      const line = pair(inner.slice(previous.section.length), value)
      edits.push(insertion(lineEnd(text, previous.end), `\n${indentAt(text, previous.start) ?? ''}${line}`))
    } else if (isObject(value)) {
      tables.push(insertion(end, `\n\n${table(inner, value)}`))
    } else {
      loose[key] = value
    }
  }
  if (Object.keys(loose).length === 0) return [...edits, ...tables]
  const lines = table(path, loose)
  return [...edits, path.length > 0 ? insertion(end, `\n\n${lines}`) : insertion(0, `${lines}\n`), ...tables]
}

/** A header takes the blank lines above it along. Comments on lines of their own stay. */
function remove(text: string, { start, end, value }: Statement): Splice {
  const blank = skipBack(text, start, ' \t\r\n')
  const from = value || blank === 0 ? breakBefore(text, start) : lineEnd(text, blank)
  return deletion(from, lineEnd(text, end))
}

function toNode(node: AST.TOMLContentNode): TextNode {
  const [start, end] = node.range
  if (node.type === 'TOMLArray') {
    const members = node.elements
      .map(toNode)
      .map((item) => ({ start: item.start, end: item.end, node: item }))
    return { kind: 'list', start, end, members: () => members }
  }
  if (node.type !== 'TOMLInlineTable' || node.body.some(({ key }) => key.keys.length > 1)) {
    return { kind: 'leaf', start, end, members: () => [] }
  }
  const members = node.body.map(({ key, value, range }) => ({
    key: keysOf(key)[0],
    start: range[0],
    end: range[1],
    node: toNode(value),
  }))
  return { kind: 'map', start, end, members: () => members }
}

function keysOf({ keys }: AST.TOMLKey): string[] {
  return keys.map((key) => (key.type === 'TOMLBare' ? key.name : key.value))
}

function table(path: Path, fields: JsonObject): string {
  return [
    ...(path.length > 0 ? [`[${dotted(path)}]`] : []),
    ...Object.entries(fields).map(([key, value]) => pair([key], value)),
  ].join('\n')
}

function pair(path: Path, value: unknown): string {
  return `${dotted(path)} = ${inline(value)}`
}

function dotted(path: Path): string {
  return path.map((key) => (/^[\w-]+$/.test(String(key)) ? key : inline(key))).join('.')
}

function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(', ')}]`
  if (!isObject(value)) return JSON.stringify(value).replaceAll('\x7f', '\\u007f')
  const pairs = Object.entries(value).map(([key, item]) => pair([key], item))
  return pairs.length > 0 ? `{ ${pairs.join(', ')} }` : '{}'
}
