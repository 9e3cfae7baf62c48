import type { OutputGuardConfig } from '../config/types.ts'
import { isObject } from '../support/json.ts'
import { quote } from '../support/text.ts'
import { type ContentBlock, isTextBlock, textBlock } from '../wire/mcp.ts'
import { mcpCall } from './answer.ts'
import { type SavedOutput, SavedOutputs } from './saved-outputs.ts'

const NEWLINE = 10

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

  /** Cuts the text at the limits and adds a notice. Other blocks stay, in order, and count for nothing. */
  apply(content: ContentBlock[]): ContentBlock[] {
    if (!this.limits.enabled) return content
    const text = content.flatMap((block) => textIn(block) ?? []).join('\n')
    // No UTF-16 unit takes more than three bytes, so most results are not even encoded.
    if (text.length <= Math.min(this.limits.maxLines, this.limits.maxBytes / 3)) return content
    const bytes = Buffer.from(text)
    const end = this.#pageEnd(bytes, 0)
    if (end === bytes.length) return content

    let room = bytes.toString('utf8', 0, end).length
    const head = content.flatMap((block) => {
      const own = textIn(block)
      if (own === undefined) return [block]
      const kept = own.slice(0, Math.max(0, room))
      room -= own.length + 1
      return kept ? [withText(block, kept)] : []
    })
    return [...head, textBlock(notice(this.saved.save(bytes), 0, end))]
  }

  /** The page of a saved text that starts at a byte offset. */
  page(id: string, offset: number): ContentBlock[] {
    const saved = this.saved.read(id)
    if (!saved)
      throw new Error(`There is no saved output ${quote(id)} any more. Make the call again if that is safe.`)
    const { bytes, output } = saved
    if (offset >= bytes.length)
      throw new Error(`"offset" is past the end of the text, which has ${bytes.length} bytes.`)
    const start = characterStart(bytes, offset)
    const end = this.#pageEnd(bytes, start)
    const text = textBlock(bytes.toString('utf8', start, end))
    return end < bytes.length ? [text, textBlock(notice(output, start, end))] : [text]
  }

  close(): void {
    this.saved.clear()
  }

  #pageEnd(bytes: Buffer, start: number): number {
    // Four bytes hold any character, so every page moves on.
    const limit = start + Math.max(4, Math.floor(this.limits.maxBytes))
    const page = bytes.subarray(start, limit < bytes.length ? characterStart(bytes, limit) : bytes.length)
    let end = 0
    for (let line = 0; line < this.limits.maxLines && end < page.length; line++) {
      end = page.indexOf(NEWLINE, end) + 1 || page.length
    }
    return start + end
  }
}

function notice({ id, size, path }: SavedOutput, start: number, end: number): string {
  const file = path ? ` The full text is in ${path} until unload.` : ''
  return `[Cut: this is bytes ${start} to ${end} of ${size}. Read on with ${mcpCall({ more: id, offset: end })}.${file}]`
}

function characterStart(bytes: Buffer, offset: number): number {
  let at = offset
  while (((bytes[at] ?? 0) & 0xc0) === 0x80) at--
  return at
}

function textIn(block: ContentBlock): string | undefined {
  if (isTextBlock(block)) return block.text
  return isObject(block.resource) && typeof block.resource.text === 'string' ? block.resource.text : undefined
}

function withText(block: ContentBlock, text: string): ContentBlock {
  return isTextBlock(block)
    ? { ...block, text }
    : { ...block, resource: { ...(block.resource as object), text } }
}
