// Searches a saved result. The work is linear in its size, and is done in pieces, so that the host goes on meanwhile.
import { setImmediate } from 'node:timers/promises'
import { textBlock } from '../../protocol/mcp.ts'
import { plural, quote } from '../../support/text.ts'
import { type Answer, type Caller, isNotice, mcpCall, notice } from '../answer.ts'
import type { Context } from '../context.ts'
import { noSuchOutput, type OutputGuard } from '../output-guard.ts'
import { withStructureInWords } from '../plain-content.ts'
import type { CallRequest, MoreRequest } from '../request.ts'
import { call } from './call.ts'

type Span = [start: number, end: number]
/** Gives the first match in `piece` that starts at `from` or later. */
type Find = (piece: string, from: number) => Span | undefined

const DEFAULT_LIMIT = 20
const MAX_LIMIT = 200
/** Past so many, the rest are not counted. */
const MAX_COUNTED = 10_000
const PIECE_LENGTH = 16 * 1024
/** A longer match may be missed where it crosses the end of a piece. */
const OVERLAP = 1024
const TIME_LIMIT_MS = 10_000
const YIELD_MS = 20
/** The matches of a default answer share this many characters of their surroundings. */
const SURROUNDINGS = { all: 3000, least: 160, most: 600 }
const MIN_LONE_LINE = 60
/** Words and alternatives of them, which a plain search finds in linear time, and far sooner. */
const PLAIN = /^(?:[^\\*+?{}()[\]^$]|\\[^\w\s])+$/

/** A wrong pattern is refused before the call runs. */
export async function grepCall(
  context: Context,
  request: CallRequest,
  pattern: string,
  caller: Caller,
  guard: OutputGuard,
): Promise<Answer> {
  await finderOf(pattern)
  const { result } = await call(context, request, caller)
  if (result.isError) return { result }
  const [notices, content] = [
    result.content.filter(isNotice),
    result.content.filter((block) => !isNotice(block)),
  ]
  const { id } = guard.keep({
    ...result,
    content: content.length > 0 ? content : withStructureInWords({ ...result, content }),
  })
  const found = await grep({ action: 'more', id, offset: 0 }, pattern, guard, caller.signal)
  const whole = notice(`[The whole result: ${mcpCall({ more: id })}]`)
  return { result: { content: [...found.result.content, whole, ...notices] }, paged: true }
}

export async function grep(
  request: MoreRequest,
  pattern: string,
  guard: OutputGuard,
  signal?: AbortSignal,
): Promise<Answer> {
  const { id, offset } = request
  const { text } = guard.find(id) ?? {}
  if (text === undefined) throw new Error(noSuchOutput(id))
  const start = offset && Buffer.from(text).toString('utf8', 0, offset).length
  let { matches, end } = await scan(text, start, await finderOf(pattern), signal)
  // A model may well mean `price ($)` as it stands.
  if (matches.length === 0 && end === text.length && !PLAIN.test(pattern))
    ({ matches, end } = await scan(text, start, plainFinder(escaped(pattern)), signal))

  const limit = Math.min(MAX_LIMIT, request.limit || DEFAULT_LIMIT)
  const { all, least, most } = SURROUNDINGS
  const room = Math.max(least, Math.min(most, Math.floor(all / Math.min(limit, matches.length))))
  const places = new Places(text)
  const lines: string[] = []
  let [shownTo, size] = [0, 0]
  let next: number | undefined
  for (const match of matches) {
    if (match[1] <= shownTo && lines.length > 0) continue
    if (lines.length === limit || size > guard.pageBytes / 2) {
      next = match[0]
      break
    }
    const [from, to] = around(text, match, room, shownTo)
    const { line, byte } = places.at(match[0])
    const [before, after] = [from > 0 && text[from - 1] !== '\n', to < text.length && text[to] !== '\n']
    lines.push(`line ${line}, offset ${byte}: ${before ? '…' : ''}${text.slice(from, to)}${after ? '…' : ''}`)
    size += Buffer.byteLength(lines.at(-1) as string)
    shownTo = to
  }
  next ??= end < text.length ? end : undefined
  const count = matches.length === 1 ? '1 match' : `${matches.length} matches`
  const verdict = `[${end < text.length ? 'At least ' : ''}${count} of ${quote(pattern)} in ${plural(Buffer.byteLength(text), 'byte')}.`
  const onward =
    next === undefined
      ? ''
      : ` The rest: ${mcpCall({ more: id, grep: pattern, offset: places.at(next).byte })}`
  return { result: { content: [textBlock([...lines, `${verdict}${onward}]`].join('\n'))] }, paged: true }
}

async function finderOf(pattern: string): Promise<Find> {
  if (PLAIN.test(pattern) && pattern.length <= OVERLAP) return plainFinder(pattern)
  const { compile } = await import('../../search/regex.ts')
  try {
    const expression = compile(pattern, true)
    return (piece, from) => {
      const matcher = expression.matcher(piece)
      return matcher.find(from) ? [matcher.start(), matcher.end()] : undefined
    }
  } catch (error) {
    // What RE2 lacks would be found nowhere as plain text, and so look like no match.
    if (/\(\?<?[=!]|\\[1-9]/.test(pattern) || !(error as Error).cause) throw error
    return plainFinder(escaped(pattern))
  }
}

function plainFinder(source: string): Find {
  const expression = new RegExp(source, 'gi')
  return (piece, from) => {
    expression.lastIndex = from
    const match = expression.exec(piece)
    return match ? [match.index, match.index + match[0].length] : undefined
  }
}

function escaped(text: string): string {
  return text.replace(/[^\w\s]/g, (mark) => (mark > '~' ? mark : `\\${mark}`))
}

/** `end` is how far it got. */
async function scan(
  text: string,
  start: number,
  find: Find,
  signal?: AbortSignal,
): Promise<{ matches: Span[]; end: number }> {
  const matches: Span[] = []
  const deadline = performance.now() + TIME_LIMIT_MS
  let [at, yieldedAt] = [start, performance.now()]
  while (at < text.length && matches.length < MAX_COUNTED && performance.now() < deadline) {
    // With the character before, by which `^` and `\b` are judged.
    const base = Math.max(0, at - 1)
    const found = find(text.slice(base, at + PIECE_LENGTH + OVERLAP), at - base)
    const isWithin = found !== undefined && base + found[0] < at + PIECE_LENGTH
    if (isWithin) matches.push([base + found[0], base + found[1]])
    at = isWithin ? base + Math.max(found[1], found[0] + 1) : at + PIECE_LENGTH
    if (performance.now() - yieldedAt < YIELD_MS) continue
    await setImmediate(undefined, { signal })
    yieldedAt = performance.now()
  }
  return { matches, end: Math.min(at, text.length) }
}

/** Its own line, as of a log. A short one, as of indented JSON, comes with its neighbours. */
function around(text: string, [start, end]: Span, room: number, floor: number): Span {
  const from = Math.max(Math.min(floor, start), start - Math.floor(room / 2))
  const last = Math.min(end, start + room)
  const to = Math.min(text.length, last + Math.floor(room / 2))
  const [before, after] = [text.slice(from, start), text.slice(last, to)]
  const [lineStart, lineEnd] = [
    from + before.lastIndexOf('\n') + 1,
    after.includes('\n') ? last + after.indexOf('\n') : to,
  ]
  if (lineEnd - lineStart > MIN_LONE_LINE) return [lineStart, lineEnd]
  return [
    from === 0 ? 0 : from + before.indexOf('\n') + 1,
    after.includes('\n') && to < text.length ? last + after.lastIndexOf('\n') : to,
  ]
}

/** Turns rising positions in a text into lines and byte offsets, in one pass. */
class Places {
  #place = { at: 0, line: 1, byte: 0 }

  constructor(private readonly text: string) {}

  at(position: number): { line: number; byte: number } {
    const { at, line, byte } = this.#place
    const passed = this.text.slice(at, position)
    let breaks = 0
    for (let found = passed.indexOf('\n'); found >= 0; found = passed.indexOf('\n', found + 1)) breaks++
    this.#place = { at: position, line: line + breaks, byte: byte + Buffer.byteLength(passed) }
    return this.#place
  }
}
