import type { Tool } from '../protocol/mcp.ts'
import { oneLine } from '../support/text.ts'
import { escapeInvisible } from './schema/literals.ts'
import { pruneSchema, repeatsName } from './schema/prune.ts'
import { manyLines } from './text.ts'

const MAX_HEADING_PART = 200

/** All that a correct call needs, once: behaviour hints, the whole description and the input schema. */
export function describeTool(name: string, tool: Tool): string {
  const description = typeof tool.description === 'string' ? tool.description : ''
  const schema = pruneSchema(tool.inputSchema, { name: tool.name, description })
  const hints = hintsOf(tool)
  return [
    oneLine(name, MAX_HEADING_PART) + (hints.length > 0 ? ` (${hints.join(', ')})` : ''),
    manyLines(description) || titleOf(tool),
    `Input schema: ${escapeInvisible(JSON.stringify(schema))}`,
  ]
    .filter((line) => line !== '')
    .join('\n')
}

/** Only what the server states. MCP's defaults are guesses, and would be on nearly every tool. */
function hintsOf({ annotations }: Tool): string[] {
  if (annotations?.readOnlyHint === true) return ['read-only']
  const hints: string[] = []
  if (annotations?.destructiveHint === true) hints.push('destructive')
  if (annotations?.destructiveHint === false) hints.push('not destructive')
  if (annotations?.idempotentHint === true) hints.push('safe to repeat')
  return hints
}

function titleOf(tool: Tool): string {
  const title = tool.title ?? tool.annotations?.title
  return typeof title === 'string' && !repeatsName(title, tool.name) ? oneLine(title, MAX_HEADING_PART) : ''
}
