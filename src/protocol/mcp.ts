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

/** What prompts, resources and templates have in common. Fields that we do not know are kept. */
export interface Listed {
  name: string
  title?: string
  description?: string
  [field: string]: unknown
}

export interface Prompt extends Listed {
  arguments?: (Listed & { required?: boolean })[]
}

export interface Resource extends Listed {
  uri: string
}

export interface ResourceTemplate extends Listed {
  uriTemplate: string
}

/** What a server announces changes of. Templates count as resources. */
export const LIST_KINDS = ['tools', 'prompts', 'resources'] as const
export type ListKind = (typeof LIST_KINDS)[number]

/** The experimental capability of a server that speaks first. Its notifications are named after it. */
export const CHANNEL = 'claude/channel'

/** Of one list. */
export const MAX_PAGES = 10_000

export function changeMethod(kind: ListKind): string {
  return `notifications/${kind}/list_changed`
}

/** From the least severe. */
export const LOG_LEVELS: readonly unknown[] = [
  'debug',
  'info',
  'notice',
  'warning',
  'error',
  'critical',
  'alert',
  'emergency',
]

export interface Notification {
  method: string
  params?: JsonObject
}

/** What one launch of a server offers. A list is absent when it was not read. */
export interface ServerLists {
  tools: Tool[]
  prompts?: Prompt[]
  resources?: Resource[]
  resourceTemplates?: ResourceTemplate[]
  /** What it declares beside its lists. */
  serves?: { resources: boolean; subscriptions: boolean; completions: boolean }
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

/** A schema for the SDK that takes a result as it came. Its own drop unknown fields, or refuse all for one. */
export const AS_IT_CAME = {
  '~standard': {
    version: 1,
    vendor: 'lazy-mcp',
    validate: (value: unknown) => ({ value: value as JsonObject }),
    types: undefined as { input: unknown; output: JsonObject } | undefined,
  },
} as const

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

export function progressInWords({ progress, total, message }: Progress): string {
  return `${progress}${total === undefined ? '' : `/${total}`} ${message ?? ''}`.trim()
}
