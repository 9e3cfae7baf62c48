import {
  breakBefore,
  deletion,
  indentAt,
  insertion,
  type Layout,
  lineEnd,
  type Member,
  type Slot,
  type Splice,
  skip,
  skipBack,
  type TextNode,
  type Writer,
} from './tree.ts'

// Adds and removes the members of one collection, and leaves the text between the others as it is.

const BLANKS_AND_COMMENTS = /(?:\s+|\/\/.*|\/\*[\s\S]*?\*\/|#.*)*/y
const REST_OF_LINE = /[ \t]*(?:(?:\/\/|#).*|\/\*.*?\*\/[ \t]*)?(?=\r?\n)/y

export interface Collection {
  text: string
  node: TextNode
  members: Member[]
  layout: Layout
}

export function layoutOf(text: string, node: TextNode, first: Member | undefined): Layout {
  const start = first?.start ?? node.start
  if (node.isBlock)
    return { kind: 'block', indent: ' '.repeat(start - text.lastIndexOf('\n', start - 1) - 1) }
  const indent = first && indentAt(text, start)
  return indent === undefined ? { kind: 'inline', indent: '' } : { kind: 'lines', indent }
}

export function editBracketed(
  { text, node, members, layout }: Collection,
  slots: Slot[],
  writer: Writer,
): Splice[] {
  const commaAfter = (member: Member | undefined): number | undefined => {
    const at = member && skip(text, member.end, BLANKS_AND_COMMENTS)
    return at !== undefined && text[at] === ',' ? at : undefined
  }
  const hasTrailingComma = commaAfter(members.at(-1)) !== undefined
  const space = /^[[{]\S*[,:]["[{]/.test(text.slice(node.start, node.start + 200)) ? '' : ' '
  const splices: Splice[] = []
  let after: number | undefined

  slots.forEach((slot, index) => {
    const comma = index < slots.length - 1 || hasTrailingComma ? ',' : ''
    if (slot.kept) {
      const at = commaAfter(slot.kept)
      if (comma && at === undefined) splices.push(insertion(slot.kept.end, comma))
      if (!comma && at !== undefined) splices.push(deletion(at, at + 1))
      after = at === undefined ? slot.kept.end : at + 1
      return
    }
    const added = writer.member(slot.key, slot.value, layout) + comma
    if (layout.kind === 'lines') {
      splices.push(insertion(skip(text, after ?? node.start + 1, REST_OF_LINE), `\n${layout.indent}${added}`))
    } else if (after === undefined) {
      splices.push(insertion(members[0]?.start ?? node.start + 1, added + (comma && space)))
    } else {
      splices.push(insertion(after, space + added))
    }
  })

  for (const { member, isLeading } of removed(members, slots)) {
    const comma = commaAfter(member)
    const isAdjacent = comma === skip(text, member.end, /[ \t]*/y)
    const end = isAdjacent ? comma + 1 : member.end
    if (comma !== undefined && !isAdjacent) splices.push(deletion(comma, comma + 1))
    const isAlone =
      indentAt(text, member.start) !== undefined && lineEnd(text, end) === skip(text, end, /[ \t]*/y)
    if (isAlone) splices.push(deletion(breakBefore(text, member.start), end))
    else if (isLeading) splices.push(deletion(member.start, skip(text, end, /[ \t]*/y)))
    else splices.push(deletion(skipBack(text, member.start, ' \t'), end))
  }
  return splices
}

/** At least one slot must be left, since a block cannot be empty. */
export function editBlock(
  { text, node, members, layout }: Collection,
  slots: Slot[],
  writer: Writer,
): Splice[] {
  const splices: Splice[] = []
  const first = members[0]?.start ?? node.start
  const keepsNone = slots.every((slot) => !slot.kept)
  const write = (slot: Slot): string => (slot.kept ? '' : writer.member(slot.key, slot.value, layout))
  const newline = `\n${layout.indent}`
  if (keepsNone) return [{ start: first, end: node.end, text: slots.map(write).join(newline) }]

  let after: number | undefined
  for (const slot of slots) {
    if (slot.kept) after = lineEnd(text, slot.kept.end)
    else
      splices.push(
        after === undefined
          ? insertion(first, write(slot) + newline)
          : insertion(after, newline + write(slot)),
      )
  }
  for (const { member, isLeading } of removed(members, slots)) {
    const end = lineEnd(text, member.end)
    splices.push(
      isLeading
        ? deletion(member.start, skip(text, end, /\s*/y))
        : deletion(breakBefore(text, member.start), end),
    )
  }
  return splices
}

/** A leading member has no kept one before it. */
function removed(members: Member[], slots: Slot[]): { member: Member; isLeading: boolean }[] {
  const kept = new Set(slots.map((slot) => slot.kept))
  const firstKept = slots.find((slot) => slot.kept)?.kept?.start ?? Number.POSITIVE_INFINITY
  return members
    .filter((member) => !kept.has(member))
    .map((member) => ({ member, isLeading: member.start < firstKept }))
}
