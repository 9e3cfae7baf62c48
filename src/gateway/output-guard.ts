import type { OutputGuardConfig } from '../config/types.ts'
import { type ContentBlock, isTextBlock, type ToolResult, textBlock } from '../protocol/mcp.ts'
import { quote } from '../support/text.ts'
import { isNotice, mcpCall, notice } from './answer.ts'
import { textIn, textsOf, toScriptResult } from './result-text.ts'
import { type SavedOutput, SavedOutputs } from './saved-outputs.ts'
import type { ScriptResult } from './script/messages.ts'
import { shapeOfJson } from './shape.ts'

const NEWLINE = 10
const MAX_CHARACTER_BYTES = 4
/** After an id, it asks for pages of `safeBytes`. */
const SMALL = '-small'
/** After an id, it names what the result holds beside its text. */
const REST = '.rest'
/** A text past both of these is not worth paging, and opens with only its start. */
const HUGE = { pages: 2, bytes: 100 * 1024 }
const OPENING_BYTES = 2000

/** Keeps long text out of the model's context, and lets the model read it page by page. */
export class OutputGuard {
  /** Not a #field: after a hard reload, the predecessor belongs to another copy of this class. */
  private readonly saved: SavedOutputs

  /** What `predecessor` saved stays readable. */
  constructor(
    private readonly limits: OutputGuardConfig,
    predecessor?: OutputGuard,
  ) {
    this.saved = predecessor?.saved ?? new SavedOutputs()
  }

  get pageBytes(): number {
    return Math.min(this.limits.maxBytes, this.limits.safeBytes ?? this.limits.maxBytes)
  }

  /** Saves a result for scripts and searches, however short it is. */
  keep(result: Pick<ToolResult, 'content' | 'structuredContent'>): ScriptResult & { id: string } {
    const { text, rest } = toScriptResult(result)
    return { id: this.#save(Buffer.from(text), rest, false).id, text, rest }
  }

  /** A saved result, whole. */
  find(given: string): ScriptResult | undefined {
    const id = given.replace(SMALL, '')
    const [text, rest] = [id, id + REST].map((name) =>
      this.saved.read(name, 0, Number.POSITIVE_INFINITY)?.bytes.toString(),
    )
    return text === undefined ? undefined : { text, rest }
  }

  /** Whether the text would pass uncut. */
  admits(text: string): boolean {
    const { enabled, maxBytes, maxLines } = this.limits
    // No UTF-16 unit takes more than three bytes, so most results are not even encoded.
    if (!enabled || text.length <= Math.min(maxLines, maxBytes / 3)) return true
    const bytes = Buffer.from(text.slice(0, maxBytes + 2 * MAX_CHARACTER_BYTES))
    return this.#pageEnd(bytes, 0) === bytes.length
  }

  /** Whether the text would also get past the client's own cut. */
  keepsWhole(text: string): boolean {
    return this.admits(text) && !this.#isUnsafe(Buffer.byteLength(text))
  }

  /** Cuts the text at the limits and adds a notice. Other blocks and notices stay, in order, and count for nothing. */
  apply(content: ContentBlock[], structuredContent?: unknown): ContentBlock[] {
    const result = content.filter((block) => !isNotice(block))
    const text = textsOf(result)
    if (this.admits(text)) {
      const size = Buffer.byteLength(text)
      return this.#isUnsafe(size)
        ? [...content, smallPagesNotice(this.saved.save(Buffer.from(text)).id, 0)]
        : content
    }
    const bytes = Buffer.from(text)
    const isHuge = bytes.length > Math.max(HUGE.bytes, HUGE.pages * this.limits.maxBytes)
    const end = Math.min(
      this.#pageEnd(bytes, 0),
      isHuge ? characterStart(bytes, OPENING_BYTES) : bytes.length,
    )
    let room = bytes.toString('utf8', 0, end).length
    const head = result.flatMap((block) => {
      const own = textIn(block)
      if (own === undefined) return [block]
      const kept = own.slice(0, Math.max(0, room))
      room -= own.length + 1
      return kept ? [withText(block, kept)] : []
    })
    const output = this.#save(bytes, toScriptResult({ content: result, structuredContent }).rest)
    const opening = openingNotice(output, end, text)
    return [
      ...head,
      ...content.filter(isNotice),
      opening,
      ...(this.#isUnsafe(end) ? [smallPagesNotice(output.id, 0)] : []),
    ]
  }

  /** The page of a saved text that starts at a byte offset, of at most `limit` bytes. */
  page(id: string, offset: number, limit = this.limits.maxBytes): ContentBlock[] {
    const suffix = id.endsWith(SMALL) ? SMALL : ''
    const limits = {
      ...this.limits,
      maxBytes: Math.min(limit, suffix ? this.pageBytes : this.limits.maxBytes),
    }
    return new OutputGuard(limits, this).#page(id.slice(0, id.length - suffix.length), offset, suffix)
  }

  #save(bytes: Buffer, rest: string | undefined, needsFile = true): SavedOutput {
    const output = this.saved.save(bytes, { needsFile })
    if (rest) this.saved.save(Buffer.from(rest), { id: output.id + REST, needsFile: false })
    return output
  }

  #page(id: string, offset: number, suffix: string): ContentBlock[] {
    // With room on both sides for a character that an edge falls in.
    const from = Math.max(0, offset - MAX_CHARACTER_BYTES)
    const saved = this.saved.read(id, from, Math.ceil(this.limits.maxBytes) + 3 * MAX_CHARACTER_BYTES)
    if (!saved) throw new Error(noSuchOutput(id))
    const { bytes, output } = saved
    if (offset >= output.size)
      throw new Error(`"offset" is past the end of the text, which has ${output.size} bytes.`)
    const start = characterStart(bytes, offset - from)
    const end = this.#pageEnd(bytes, start)
    const text = textBlock(bytes.toString('utf8', start, end))
    return [text, ...this.#notices({ ...output, id: id + suffix }, from + start, from + end)]
  }

  #notices(output: SavedOutput, start: number, end: number): ContentBlock[] {
    return [
      ...(end < output.size ? [cutNotice(output, start, end)] : []),
      ...(this.#isUnsafe(end - start) ? [smallPagesNotice(output.id, start)] : []),
    ]
  }

  #isUnsafe(size: number): boolean {
    return this.limits.enabled && size > (this.limits.safeBytes ?? size)
  }

  close(): void {
    this.saved.clear()
  }

  #pageEnd(bytes: Buffer, start: number): number {
    // Every page moves on.
    const limit = start + Math.max(MAX_CHARACTER_BYTES, Math.floor(this.limits.maxBytes))
    const page = bytes.subarray(start, limit < bytes.length ? characterStart(bytes, limit) : bytes.length)
    let end = 0
    for (let line = 0; line < this.limits.maxLines && end < page.length; line++) {
      end = page.indexOf(NEWLINE, end) + 1 || page.length
    }
    return start + end
  }
}

export function noSuchOutput(id: string): string {
  return `There is no saved output ${quote(id)} any more. Make the call again if that is safe.`
}

function openingNotice({ id, size, path }: SavedOutput, end: number, text: string): ContentBlock {
  const shape = shapeOfJson(text)
  const script = `return saved('${id}').${shape ? 'json' : "text.split('\\n')"}…`
  const lines = [
    `[Cut: this is bytes 0 to ${end} of ${size}.${shape ? ` It is JSON: ${shape}` : ''}`,
    `Read on with ${mcpCall({ more: id, offset: end })}, search it with ${mcpCall({ more: id, grep: 'REGEX' })}, or compute over it with ${mcpCall({ script })}.`,
  ]
  return notice(`${lines.join(' ')}${path ? ` The full text is in ${path} until this session ends.` : ''}]`)
}

function cutNotice({ id, size }: SavedOutput, start: number, end: number): ContentBlock {
  return notice(
    `[Cut: this is bytes ${start} to ${end} of ${size}. Read on with ${mcpCall({ more: id, offset: end })}.]`,
  )
}

function smallPagesNotice(id: string, offset: number): ContentBlock {
  return notice(
    `[If part of the text above was truncated, ${mcpCall({ more: id + SMALL, offset })} gives it in small pages.]`,
  )
}

function characterStart(bytes: Buffer, offset: number): number {
  let at = offset
  while (((bytes[at] ?? 0) & 0xc0) === 0x80) at--
  return at
}

function withText(block: ContentBlock, text: string): ContentBlock {
  return isTextBlock(block)
    ? { ...block, text }
    : { ...block, resource: { ...(block.resource as object), text } }
}
