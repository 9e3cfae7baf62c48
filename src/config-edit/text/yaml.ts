import { type CST, Document, isMap, isPair, isScalar, isSeq, type ParsedNode, visit } from 'yaml'
import { JS_TAG, parseYaml } from '../../config/syntax.ts'
import type { Syntax } from './document.ts'
import { reconcile } from './reconcile.ts'
import { indented, insertion, type Member, skipBack, type TextNode, type Writer } from './tree.ts'

const STYLE = {
  customTags: [JS_TAG],
  // What is written must mean the same to every reader.
  compat: 'yaml-1.1',
  lineWidth: 0,
  blockQuote: false,
  doubleQuotedAsJSON: true,
  aliasDuplicateObjects: false,
  flowCollectionPadding: false,
}

/** YAML allows these only as escapes, and the library writes them raw. */
const NON_CHARACTERS = /[\ufffe\uffff]/g

const MEMBER_OPENERS = ['seq-item-ind', 'explicit-key-ind', 'anchor', 'tag']

const writer: Writer = {
  member(key, value, { kind, indent }) {
    const holder = key === undefined ? [value] : { [key]: value }
    if (kind === 'block') return indented(write(holder), indent)
    return write(holder, 'flow').slice(1, -1).trim()
  },
}

export const yaml: Syntax = yamlWith({})

/** A DSH patch file, whose `!!js` values stay unevaluated. To DSH, `<<` is a key like any other. */
export const patchYaml: Syntax = yamlWith({ customTags: [JS_TAG], merge: false })

function yamlWith(options: Parameters<typeof parseYaml>[2]): Syntax {
  return (text, file) => {
    const { root, value, lineOf } = parseYaml(text, file, { ...options, keepSourceTokens: true })
    return {
      value,
      lineOf,
      spell: (key, item) => writer.member(key, item, { kind: 'inline', indent: '' }),
      splicesTo(next) {
        const node = root && toNode(text, root)
        if (!node || node.start >= node.end) {
          return [insertion(text.length, `${/[^\n]$/.test(text) ? '\n' : ''}${write(next)}\n`)]
        }
        return reconcile(text, node, value, next, writer) ?? [{ ...node, text: write(next) }]
      },
    }
  }
}

function write(value: unknown, collectionStyle?: 'flow'): string {
  const document = new Document(value, STYLE)
  visit(document, {
    Scalar(_key, node) {
      if (typeof node.value === 'string' && node.value.search(NON_CHARACTERS) >= 0) node.type = 'QUOTE_DOUBLE'
    },
  })
  return document
    .toString({ ...STYLE, collectionStyle, defaultStringType: 'PLAIN' })
    .replace(NON_CHARACTERS, (found) => `\\u${found.charCodeAt(0).toString(16)}`)
    .replace(/\n$/, '')
}

function toNode(text: string, node: ParsedNode): TextNode {
  const [start, valueEnd] = node.range
  const end = Math.max(start, skipBack(text, valueEnd, ' \t\r\n'))
  // A lone pair in a flow list is a map without brackets.
  if ((!isMap(node) && !isSeq(node)) || !node.srcToken) return { kind: 'leaf', start, end, members: () => [] }
  const tokens = (node.srcToken as CST.FlowCollection).items
  const members = node.items.map((item, index): Member => {
    const [key, value] = isPair<ParsedNode, ParsedNode | null>(item)
      ? [item.key, item.value ?? item.key]
      : [undefined, item as ParsedNode]
    const opener = tokens[index]?.start.find(({ type }) => MEMBER_OPENERS.includes(type))
    const inner = toNode(text, value)
    return {
      key: key && (isScalar(key) && typeof key.value !== 'symbol' ? String(key.value) : '<<'),
      start: opener?.offset ?? (key ?? value).range[0],
      end: inner.end,
      node: inner,
    }
  })
  return {
    kind: isMap(node) ? 'map' : 'list',
    isBlock: !node.flow,
    start,
    // A block's own range takes in the comments after it.
    end: node.flow ? end : (members.at(-1)?.end ?? end),
    members: () => members,
  }
}
