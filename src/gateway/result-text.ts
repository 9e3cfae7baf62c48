// A result as it is saved, and as a script gets it.
import { stringifyExact } from '../protocol/digits.ts'
import { type ContentBlock, isTextBlock, type ToolResult } from '../protocol/mcp.ts'
import { isObject } from '../support/json.ts'
import type { ScriptResult } from './script/messages.ts'

export function textIn(block: ContentBlock): string | undefined {
  if (isTextBlock(block)) return block.text
  return isObject(block.resource) && typeof block.resource.text === 'string' ? block.resource.text : undefined
}

export function textsOf(content: readonly ContentBlock[]): string {
  return content.flatMap((block) => textIn(block) ?? []).join('\n')
}

export function toScriptResult({
  content,
  structuredContent,
}: Pick<ToolResult, 'content' | 'structuredContent'>): ScriptResult {
  const isOneText = content.length === 1 && content.every(isTextBlock)
  const hasRest = !isOneText || structuredContent !== undefined
  const rest = hasRest
    ? stringifyExact({ content: isOneText ? undefined : content, structuredContent })
    : undefined
  return { text: textsOf(content), rest }
}
