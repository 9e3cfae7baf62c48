export interface Span {
  start: number
  end: number
}

export interface Splice extends Span {
  text: string
}

/** A value's place in the text, in any syntax. */
export interface TextNode extends Span {
  kind: 'map' | 'list' | 'leaf'
  /** Laid out by indentation, as YAML can be, and not in brackets. */
  isBlock?: boolean
  members(): Member[]
}

/** A key with its value, or a list's item. */
export interface Member extends Span {
  key?: string
  node: TextNode
}

/** Where new text will stand. */
export interface Layout {
  kind: 'block' | 'lines' | 'inline'
  indent: string
}

/** How one syntax spells new text. Lines end in `\n`. */
export interface Writer {
  member(key: string | undefined, value: unknown, layout: Layout): string
  /** Absent when a value cannot be replaced apart from its key. */
  value?(value: unknown, layout: Layout): string
}

/** One member of a collection after an edit: one that was there, or a new one. */
export type Slot = { kept: Member } | { kept?: undefined; key?: string; value: unknown }

export function insertion(at: number, text: string): Splice {
  return { start: at, end: at, text }
}

export function deletion(start: number, end: number): Splice {
  return { start, end, text: '' }
}

/** New text takes the line ending that the file has. */
export function applySplices(text: string, splices: Splice[]): string {
  const newline = /\r?\n/.exec(text)?.[0] ?? '\n'
  let result = ''
  let done = 0
  for (const splice of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    result += text.slice(done, splice.start) + splice.text.replaceAll('\n', newline)
    done = Math.max(done, splice.end)
  }
  result += text.slice(done)
  // What is left of a first line that was removed.
  return /^\r?\n/.test(text) ? result : result.replace(/^(?:\r?\n)+/, '')
}

/** The end of what a sticky pattern matches at an offset. */
export function skip(text: string, at: number, pattern: RegExp): number {
  pattern.lastIndex = at
  return pattern.test(text) ? pattern.lastIndex : at
}

export function skipBack(text: string, at: number, characters: string): number {
  let start = at
  while (start > 0 && characters.includes(text.charAt(start - 1))) start--
  return start
}

export function lineEnd(text: string, at: number): number {
  return skip(text, at, /[^\r\n]*/y)
}

/** The indentation before an offset, if nothing else precedes it on its line. */
export function indentAt(text: string, at: number): string | undefined {
  const start = skipBack(text, at, ' \t')
  return start === 0 || text[start - 1] === '\n' ? text.slice(start, at) : undefined
}

/** Where the line break before an indented offset starts. */
export function breakBefore(text: string, at: number): number {
  const start = skipBack(text, at, ' \t')
  return Math.max(0, start - (text[start - 2] === '\r' ? 2 : 1))
}

export function indented(lines: string, indent: string): string {
  return lines.replaceAll('\n', `\n${indent}`)
}
