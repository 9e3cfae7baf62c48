import { type Node, parseTree } from 'jsonc-parser'
import { type ParsedText, parseJson } from '../../config/syntax.ts'
import type { Syntax } from './document.ts'
import { reconcile } from './reconcile.ts'
import { indented, insertion, type Layout, type TextNode, type Writer } from './tree.ts'

/** JSON, with comments and trailing commas. */
export const json: Syntax = (text, file) => {
  const { value, lineOf, tree } = readExact(text, file) ?? readAny(text, file)
  return {
    value,
    lineOf,
    // A line break in JSON is never inside a string.
    spell: (key, item) =>
      `${JSON.stringify(key)}: ${JSON.stringify(item, null, 1).replace(/(,?)\n */g, (_, comma) => comma && ', ')}`,
    splicesTo(next) {
      const root = tree()
      const step = stepOf(text)
      const whole = (): string => JSON.stringify(next, null, step)
      if (!root) return [insertion(text.length, `${/[^\n]$/.test(text) ? '\n' : ''}${whole()}\n`)]
      const node = toNode(root)
      return reconcile(text, node, value, next, writerWith(step)) ?? [{ ...node, text: whole() }]
    },
  }
}

type Reading = ParsedText & { tree(): Node | undefined }

function readAny(text: string, file: string): Reading {
  const parsed = parseJson(text, file)
  return { ...parsed, tree: () => parsed.root }
}

/**
 * Text that a program printed, such as Claude Code's megabytes, needs no tree until it is edited. If it prints
 * back the same, it has no key twice and no number that would be respelt.
 */
function readExact(text: string, file: string): Reading | undefined {
  try {
    const value: unknown = JSON.parse(text)
    if (JSON.stringify(value, null, stepOf(text)) !== text.trim()) return undefined
    return { value, lineOf: (path) => parseJson(text, file).lineOf(path), tree: () => parseTree(text) }
  } catch {
    return undefined
  }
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
