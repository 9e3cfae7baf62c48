import type { Node } from 'jsonc-parser'
import { parseJson } from '../../config/syntax.ts'
import type { Syntax } from './document.ts'
import { reconcile } from './reconcile.ts'
import { indented, insertion, type Layout, type TextNode, type Writer } from './tree.ts'

/** JSON, with comments and trailing commas. */
export const json: Syntax = (text, file) => readPrinted(text, file) ?? readAny(text, file)

function readAny(text: string, file: string): ReturnType<Syntax> {
  const { value, lineOf, root } = parseJson(text, file)
  return {
    value,
    lineOf,
    spell,
    splicesTo(next) {
      const step = stepOf(text)
      const whole = (): string => JSON.stringify(next, null, step)
      if (!root) return [insertion(text.length, `${/[^\n]$/.test(text) ? '\n' : ''}${whole()}\n`)]
      const node = toNode(root)
      return reconcile(text, node, value, next, writerWith(step)) ?? [{ ...node, text: whole() }]
    },
  }
}

/**
 * Text that a program printed, such as Claude Code's megabytes, needs no tree. If it prints back the same, it has
 * no key twice and no number that would be respelt, and printing a new value changes only the bytes concerned.
 */
function readPrinted(text: string, file: string): ReturnType<Syntax> | undefined {
  const [step, ending] = [stepOf(text), text.endsWith('\n') ? '\n' : '']
  const print = (value: unknown): string => JSON.stringify(value, null, step) + ending
  try {
    const value: unknown = JSON.parse(text)
    if (print(value) !== text) return undefined
    return {
      value,
      lineOf: (path) => parseJson(text, file).lineOf(path),
      spell,
      print,
    }
  } catch {
    return undefined
  }
}

function spell(key: string, value: unknown): string {
  // A line break in JSON is never inside a string.
  const line = JSON.stringify(value, null, 1).replace(/(,?)\n */g, (_, comma) => comma && ', ')
  return `${JSON.stringify(key)}: ${line}`
}

function stepOf(text: string): string {
  return /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  '
}

function writerWith(step: string): Writer {
  const value = (item: unknown, { kind, indent }: Layout): string =>
    kind === 'inline' ? JSON.stringify(item) : indented(JSON.stringify(item, null, step), indent)
  return {
    value,
    member: (key, item, layout) =>
      (key === undefined ? '' : `${JSON.stringify(key)}: `) + value(item, layout),
  }
}

function toNode({ type, offset, length, children = [] }: Node): TextNode {
  return {
    kind: type === 'object' ? 'map' : type === 'array' ? 'list' : 'leaf',
    start: offset,
    end: offset + length,
    members: () =>
      children.map((child) => {
        const [key, value = child] = type === 'object' ? (child.children ?? []) : []
        const node = toNode(value)
        return { key: key?.value, start: child.offset, end: node.end, node }
      }),
  }
}
