import type { Node } from 'jsonc-parser'
import { parseJson } from '../../config/syntax.ts'
import type { Syntax } from './document.ts'
import { reconcile } from './reconcile.ts'
import { indented, insertion, type Layout, type TextNode, type Writer } from './tree.ts'

/** JSON, with comments and trailing commas. */
export const json: Syntax = (text, file) => {
  const { root, value, lineOf } = parseJson(text, file)
  return {
    value,
    lineOf,
    splicesTo(next) {
      const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  '
      const whole = (): string => JSON.stringify(next, null, step)
      if (!root) return [insertion(text.length, `${/[^\n]$/.test(text) ? '\n' : ''}${whole()}\n`)]
      const node = toNode(root)
      return reconcile(text, node, value, next, writerWith(step)) ?? [{ ...node, text: whole() }]
    },
  }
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
