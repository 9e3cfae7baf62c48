import type { Client, StandardSchemaV1, Transport } from '@modelcontextprotocol/client'
import { isObject, type JsonObject } from '../../support/json.ts'
import { MAX_TIMER_MS } from '../../support/time.ts'
import type { Tool } from '../../wire/mcp.ts'

const MAX_PAGES = 10_000
const MAX_TOOLS = 100_000
const MAX_NAME_LENGTH = 1024
const MAX_DEPTH = 200

/** Takes a result as it came. The SDK's own schemas drop unknown fields, and refuse a whole list for one tool. */
export const AS_IT_CAME: StandardSchemaV1<unknown, JsonObject> = {
  '~standard': { version: 1, vendor: 'lazy-mcp', validate: (value) => ({ value: value as JsonObject }) },
}

/** In the modern era the SDK checks every tool before any schema of ours is asked. This moves them past it. */
export function carryToolsUnchecked(transport: Transport): void {
  const deliver = transport.onmessage
  transport.onmessage = (message, extra) => {
    if ('result' in message && Array.isArray(message.result.tools) && !('content' in message.result)) {
      const { tools, nextCursor } = message.result
      const cursor = nextCursor ?? undefined
      message.result = {
        resultType: 'complete',
        ttlMs: 0,
        cacheScope: 'private',
        tools: [],
        unchecked: tools,
        cursor,
      }
    }
    deliver?.(message, extra)
  }
}

/** Reads every page. */
export async function listTools(client: Client, timeout = MAX_TIMER_MS): Promise<Tool[]> {
  const tools = new Map<string, Tool>()
  const cursors = new Set<unknown>()
  let cursor: unknown
  do {
    cursors.add(cursor)
    const params = cursor === undefined ? undefined : { cursor }
    const page = await client.request({ method: 'tools/list', params }, AS_IT_CAME, { timeout })
    if (!Array.isArray(page.unchecked)) throw new Error('its answer to tools/list held no list of tools')
    for (const tool of page.unchecked.flatMap(repair)) if (!tools.has(tool.name)) tools.set(tool.name, tool)
    if (cursors.size > MAX_PAGES || tools.size > MAX_TOOLS) {
      throw new Error(`its tool list is over the limit of ${MAX_TOOLS} tools or ${MAX_PAGES} pages`)
    }
    // Only in the modern era is an empty string a cursor.
    cursor = page.cursor === '' && client.getProtocolEra() === 'legacy' ? undefined : page.cursor
  } while (!cursors.has(cursor))
  return [...tools.values()]
}

/** Gives a tool the shape that the rest of the code trusts. One without a name cannot be called, and is left out. */
function repair(raw: unknown): Tool[] {
  if (!isObject(raw) || typeof raw.name !== 'string' || !raw.name || raw.name.length > MAX_NAME_LENGTH)
    return []
  const tool = Object.fromEntries(Object.entries(raw).filter(([, value]) => !isDeeperThan(value, MAX_DEPTH)))
  for (const field of ['title', 'description']) if (typeof tool[field] !== 'string') delete tool[field]
  for (const field of ['outputSchema', 'annotations']) if (!isObject(tool[field])) delete tool[field]
  const inputSchema = { ...(isObject(tool.inputSchema) ? tool.inputSchema : {}), type: 'object' }
  return [{ ...tool, name: raw.name, inputSchema }]
}

function isDeeperThan(value: unknown, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return false
  return depth === 0 || Object.values(value).some((item) => isDeeperThan(item, depth - 1))
}
