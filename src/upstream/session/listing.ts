import type { Client, Transport } from '@modelcontextprotocol/client'
import { isObject, isTooDeep, type JsonObject } from '../../support/json.ts'
import { MAX_TIMER_MS } from '../../support/time.ts'
import {
  AS_IT_CAME,
  type Listed,
  MAX_PAGES,
  type Offer,
  type Prompt,
  type Resource,
  type ResourceTemplate,
  type Tool,
} from '../../wire/mcp.ts'

const MAX_TOOLS = 100_000
/** A server may list a whole drive. What lies past these limits is still read by its URI. */
const MAX_OTHERS = 10_000
const OTHERS_MS = 5000
const MAX_NAME_LENGTH = 1024
const MAX_URI_LENGTH = 8192

/** The field that holds each list. */
const FIELDS = {
  'tools/list': 'tools',
  'prompts/list': 'prompts',
  'resources/list': 'resources',
  'resources/templates/list': 'resourceTemplates',
} as const
type ListMethod = keyof typeof FIELDS

/** In the modern era the SDK checks every item before any schema of ours is asked. This moves them past it. */
export function carryListsUnchecked(transport: Transport): void {
  const asked = new Map<number, string>()
  const send = transport.send.bind(transport)
  transport.send = (message, options) => {
    if ('id' in message && 'method' in message && Object.hasOwn(FIELDS, message.method))
      asked.set(Number(message.id), FIELDS[message.method as ListMethod])
    return send(message, options)
  }
  const deliver = transport.onmessage
  transport.onmessage = (message, extra) => {
    const field = 'method' in message ? undefined : asked.get(Number(message.id))
    if (field && 'id' in message) asked.delete(Number(message.id))
    if (field && 'result' in message) {
      const { [field]: unchecked, nextCursor } = message.result
      const cursor = nextCursor ?? undefined
      message.result = {
        resultType: 'complete',
        ttlMs: 0,
        cacheScope: 'private',
        [field]: [],
        unchecked,
        cursor,
      }
    }
    deliver?.(message, extra)
  }
}

/** Reads every page. */
export async function listTools(client: Client, timeout = MAX_TIMER_MS): Promise<Tool[]> {
  const tools = new Map<string, Tool>()
  let count = 0
  for await (const page of pages(client, 'tools/list', () => timeout)) {
    for (const tool of page.flatMap(repair)) if (!tools.has(tool.name)) tools.set(tool.name, tool)
    if (++count > MAX_PAGES || tools.size > MAX_TOOLS) {
      throw new Error(`its tool list is over the limit of ${MAX_TOOLS} tools or ${MAX_PAGES} pages`)
    }
  }
  return [...tools.values()]
}

export async function listPrompts(client: Client): Promise<Pick<Offer, 'prompts'>> {
  const prompts = await listOthers<Prompt>(client, 'prompts/list', 'name')
  for (const prompt of prompts ?? []) {
    if (prompt.arguments === undefined) continue
    prompt.arguments = [prompt.arguments]
      .flat()
      .flatMap((raw) => repairOther(raw, 'name'))
      .map((argument) => ({ ...argument, required: argument.required === true }))
  }
  return prompts ? { prompts } : {}
}

export async function listResources(client: Client): Promise<Pick<Offer, 'resources' | 'resourceTemplates'>> {
  const [resources, resourceTemplates] = await Promise.all([
    listOthers<Resource>(client, 'resources/list', 'uri'),
    listOthers<ResourceTemplate>(client, 'resources/templates/list', 'uriTemplate'),
  ])
  return { ...(resources && { resources }), ...(resourceTemplates && { resourceTemplates }) }
}

/** Never fails, since a server's tools work without these lists. Undefined when no page could be read. */
async function listOthers<Item extends Listed>(
  client: Client,
  method: ListMethod,
  key: string,
): Promise<Item[] | undefined> {
  const deadline = performance.now() + OTHERS_MS
  const timeLeft = (): number => Math.max(1, deadline - performance.now())
  let items: Map<unknown, Listed> | undefined
  try {
    for await (const page of pages(client, method, timeLeft)) {
      items ??= new Map()
      for (const item of page.flatMap((raw) => repairOther(raw, key))) items.set(item[key], item)
      if (items.size >= MAX_OTHERS || performance.now() > deadline) break
    }
  } catch {
    // The pages that did arrive are kept.
  }
  return items && ([...items.values()].slice(0, MAX_OTHERS) as Item[])
}

async function* pages(client: Client, method: ListMethod, timeout: () => number): AsyncGenerator<unknown[]> {
  const cursors = new Set<unknown>()
  let cursor: unknown
  do {
    cursors.add(cursor)
    const params = cursor === undefined ? undefined : { cursor }
    const page = await client.request({ method, params }, AS_IT_CAME, { timeout: timeout() })
    if (!Array.isArray(page.unchecked))
      throw new Error(`its answer to ${method} held no list of ${FIELDS[method]}`)
    yield page.unchecked
    // Only in the modern era is an empty string a cursor.
    cursor = page.cursor === '' && client.getProtocolEra() === 'legacy' ? undefined : page.cursor
  } while (!cursors.has(cursor))
}

/** Gives a tool the shape that the rest of the code trusts. One without a name cannot be called, and is left out. */
function repair(raw: unknown): Tool[] {
  if (!isObject(raw) || typeof raw.name !== 'string' || !raw.name || raw.name.length > MAX_NAME_LENGTH)
    return []
  const tool = tidy(raw)
  for (const field of ['outputSchema', 'annotations']) if (!isObject(tool[field])) delete tool[field]
  const inputSchema = { ...(isObject(tool.inputSchema) ? tool.inputSchema : {}), type: 'object' }
  return [{ ...tool, name: raw.name, inputSchema }]
}

/** A client may refuse our whole list, with every server's items, for one field of the wrong type. */
function repairOther(raw: unknown, key: string): Listed[] {
  const id = isObject(raw) ? raw[key] : undefined
  if (!isObject(raw) || typeof id !== 'string' || !id || id.length > MAX_URI_LENGTH) return []
  const item = tidy(raw)
  for (const field of ['annotations', '_meta']) if (!isObject(item[field])) delete item[field]
  if (typeof item.mimeType !== 'string') delete item.mimeType
  if (typeof item.size !== 'number') delete item.size
  if (!Array.isArray(item.icons)) delete item.icons
  return [{ ...item, name: typeof raw.name === 'string' ? raw.name : id }]
}

function tidy(raw: JsonObject): JsonObject {
  const item = Object.fromEntries(
    Object.entries(raw).filter(([, value]) => value !== null && !isTooDeep(value)),
  )
  for (const field of ['title', 'description']) if (typeof item[field] !== 'string') delete item[field]
  return item
}
