import type { JsonObject } from '../support/json.ts'

/** A tool as its server lists it. Fields that we do not know are kept. */
export interface Tool {
  name: string
  title?: string
  description?: string
  /** Always has `type: "object"`. Everything else in it is the server's, unchecked. */
  inputSchema: JsonObject
  outputSchema?: JsonObject
  annotations?: JsonObject
  [field: string]: unknown
}

/** What one launch of a server offers. */
export interface Offer {
  tools: Tool[]
  instructions?: string
  /** How the server describes itself: its title or name, and its description. */
  about?: string
  era: Era
}

/** Legacy is revision 2025-11-25 and earlier, with `initialize`. Modern is 2026-07-28, which is stateless. */
export type Era = 'legacy' | 'modern'

export interface ContentBlock {
  type: string
  [field: string]: unknown
}

export interface TextBlock extends ContentBlock {
  type: 'text'
  text: string
}

export interface ToolResult {
  content: ContentBlock[]
  structuredContent?: unknown
  isError?: boolean
  [field: string]: unknown
}

export interface Progress {
  progress: number
  total?: number
  message?: string
}

export function textBlock(text: string): TextBlock {
  return { type: 'text', text }
}

export function isTextBlock(block: ContentBlock): block is TextBlock {
  return block.type === 'text' && typeof block.text === 'string'
}

export function textOf(content: readonly ContentBlock[]): string {
  return content
    .filter(isTextBlock)
    .map((block) => block.text)
    .join('\n')
}
