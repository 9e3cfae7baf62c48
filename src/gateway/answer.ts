// What each action takes and gives.
import { type ContentBlock, type Tool, type ToolResult, textBlock } from '../protocol/mcp.ts'
import type { JsonObject } from '../support/json.ts'
import type { CallOptions } from '../upstream/callers/caller.ts'

export interface Answer {
  result: ToolResult
  /** What the text says, for a program. A call has none: its result is the data. */
  data?: JsonObject
  /** Already a page of a longer text, which the output guard must leave alone. */
  paged?: boolean
}

export interface ResolvedCall {
  server: string
  tool: Tool
  args: JsonObject
  /** Whether its result goes to a script, and not to the model. */
  isInScript?: boolean
}

/** Runs a call. It never rejects: a failure is a result with `isError`. */
export type RunCall = (args: JsonObject, signal?: AbortSignal) => Promise<ToolResult>

export interface Caller extends CallOptions {
  /** Whether the model called a direct tool, and not `mcp`. */
  isDirect?: boolean
  /** The same object for calls that were sent together, as a script's are. None of them is a repeat of another. */
  batch?: object
  /** Whether arguments that a tool does not declare are meant, where its schema allows them. */
  allowsUndeclared?: boolean
  /** Lets the host apply its own rules to a call, once the tool is known. */
  authorize?(call: ResolvedCall, run: RunCall): Promise<ToolResult>
}

export function textAnswer(text: string, data?: JsonObject): Answer {
  return { result: { content: [textBlock(text)] }, data }
}

const notices = new WeakSet<ContentBlock>()

/** Our own words beside a server's result. The model must get them, whatever else is cut or hidden. */
export function notice(text: string): ContentBlock {
  const block = textBlock(text)
  notices.add(block)
  return block
}

export function isNotice(block: ContentBlock): boolean {
  return notices.has(block)
}

const holds = new WeakSet<ToolResult>()

/** The result of a call that was held back after a reset. */
export function hold(message: string): ToolResult {
  const result = failure(message)
  holds.add(result)
  return result
}

export function isHeld(result: ToolResult): boolean {
  return holds.has(result)
}

export function failure(message: string): ToolResult {
  return { content: [textBlock(message)], isError: true }
}

/** Writes one use of the tool, for advice in an answer. */
export type FormatCall = (input: JsonObject) => string

export const mcpCall: FormatCall = (input) => {
  if (input.allowUndeclared) return 'repeat the same call'
  return Object.keys(input).join() === 'offset' ? `"offset":${input.offset}` : `mcp(${JSON.stringify(input)})`
}
