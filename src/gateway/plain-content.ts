import { isDeepStrictEqual } from 'node:util'
import { stringifyExact, tryParseExact } from '../protocol/digits.ts'
import { type ContentBlock, isTextBlock, type ToolResult, textBlock } from '../protocol/mcp.ts'
import { asText, isObject } from '../support/json.ts'
import { oneLine } from '../support/text.ts'
import { whyNotWritten } from '../support/write-whole.ts'
import { saveMedia } from './media-files.ts'

// A result in words, for a reader that takes text only: a text-only model, or a terminal.

const EXTENSION =
  /^(?:image|audio|video|application)\/(png|jpeg|gif|webp|svg|bmp|wav|mpeg|mp3|mp4|ogg|flac|pdf|zip)\b/

/** Binary data goes to a private file, which outlasts us so that the user can open it. */
export function blockInWords(block: ContentBlock, whyNotShown?: string): string {
  if (isTextBlock(block)) return block.text
  const resource = isObject(block.resource) ? block.resource : undefined
  if (typeof resource?.text === 'string') return `[Resource ${asText(resource.uri)}]\n${resource.text}`
  const base64 = resource?.blob ?? block.data
  if (typeof base64 !== 'string') return stringifyExact(block)
  const mimeType = oneLine(asText((resource ?? block).mimeType ?? 'unknown type'), 80)
  const what = `${resource ? `Resource ${asText(resource.uri)}` : block.type} (${mimeType})`
  const bytes = Buffer.from(base64, 'base64')
  try {
    const path = saveMedia(bytes, EXTENSION.exec(mimeType)?.[1] ?? 'bin')
    return `[${what}, ${bytes.length} bytes${whyNotShown ? `, not shown as ${whyNotShown}` : ''}. Saved to ${path} ]`
  } catch (error) {
    return `[${what}, ${bytes.length} bytes, could not be shown or saved: ${whyNotWritten(error)}]`
  }
}

export function withStructureInWords(result: ToolResult): ContentBlock[] {
  const words = structureInWords(result)
  return words === undefined ? result.content : [...result.content, textBlock(words)]
}

/** The structured value as JSON, unless the text already says it. */
function structureInWords({ content, structuredContent }: ToolResult): string | undefined {
  if (structuredContent === undefined) return undefined
  // Servers often wrap what the text says in one field, such as `{content: "..."}` or `{result: [...]}`.
  const fields = isObject(structuredContent) ? Object.values(structuredContent) : []
  const forms = fields.length === 1 ? [structuredContent, fields[0]] : [structuredContent]
  const texts = content.filter(isTextBlock).map(({ text }) => text)
  const decoded = texts.map(decode)
  const said = [content, ...texts, ...decoded, decoded]
  const isRepeated = forms.some((form) => said.some((value) => isDeepStrictEqual(value, form)))
  return isRepeated ? undefined : stringifyExact(structuredContent)
}

/** Makes neighbouring text blocks one, with line breaks between them, which DSH would not add. */
export function joinTexts(blocks: readonly ContentBlock[]): ContentBlock[] {
  const joined: ContentBlock[] = []
  for (const block of blocks) {
    const last = joined.at(-1)
    if (last && isTextBlock(last) && isTextBlock(block)) last.text += `\n${block.text}`
    else joined.push({ ...block })
  }
  return joined
}

/** Prose stands for itself. */
function decode(text: string): unknown {
  const value = tryParseExact(text)
  return value === undefined ? text : value
}
