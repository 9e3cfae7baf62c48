// Decodes a listing for the gateway. Whatever a server wrote, the result has the shapes that the rest trusts.

import { tryParseExact } from '../protocol/digits.ts'
import { LISTS, type List, TOOLS } from '../protocol/lists.ts'
import type { Era, Listed, Prompt, Resource, ResourceTemplate, ServerLists, Tool } from '../protocol/mcp.ts'
import { META, metaOf } from '../protocol/modern.ts'
import { errorOf, isNotFound, type Outcome } from '../protocol/outcome.ts'
import { fieldsOf, itemsOf } from '../protocol/spans.ts'
import { isObject, isTooDeep, type JsonObject } from '../support/json.ts'
import { type Listing, lastSeen } from './listing.ts'

const MAX_TOOLS = 100_000
/** A server may list a whole drive. What lies past this is still read by its URI. */
export const MAX_OTHERS = 10_000
const MAX_NAME_LENGTH = 1024
const MAX_URI_LENGTH = 8192

/**
 * The texts that an offer is made from: the greeting, each list, and the tools that a call has taken away.
 * Those count while the server sleeps, since its next process starts with them again.
 */
export function sourcesOf(
  { record, current, outdated, greeting }: Listing,
  isLive: boolean,
): (string | undefined)[] {
  const seen = (list: List): Outcome | undefined =>
    (outdated.has(lastSeen(list)) ? record : current)[lastSeen(list)]
  const lists = LISTS.map((list) => (seen(list) ?? record[list.method])?.result)
  const withdrawn = !isLive && seen(TOOLS) ? record[TOOLS.method]?.result : undefined
  return [record[greeting]?.result, ...lists, withdrawn]
}

export function decodeLists(era: Era, sources: (string | undefined)[]): ServerLists {
  const [greeting = {}, tools, prompts, resources, templates, withdrawn] = sources.map(
    (json) => tryParseExact(json ?? '{}') as JsonObject,
  )
  const asObject = (value: unknown): JsonObject => (isObject(value) ? value : {})
  const asString = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined)
  const capabilities = asObject(greeting.capabilities)
  const { title, name, description } = asObject(greeting.serverInfo ?? metaOf(greeting)[META.server])
  return {
    tools: firstOfEach([tools?.tools, withdrawn?.tools].flat().flatMap(repair), 'name'),
    prompts: others<Prompt>(prompts?.prompts, 'name').map(withArguments),
    resources: others<Resource>(resources?.resources, 'uri'),
    resourceTemplates: others<ResourceTemplate>(templates?.resourceTemplates, 'uriTemplate'),
    serves: {
      resources: !!capabilities.resources,
      subscriptions: !!asObject(capabilities.resources).subscribe,
      completions: !!capabilities.completions,
    },
    instructions: asString(greeting.instructions),
    about: [asString(title) ?? asString(name), asString(description)].filter(Boolean).join(': '),
    era,
  }
}

/** Throws unless the answer to `tools/list` is one that a gateway can work with. */
export function checkTools(outcome: Outcome): void {
  if (isNotFound(outcome)) return
  if (outcome.result === undefined) throw errorOf(outcome)
  const tools = fieldsOf(outcome.result).get('tools')
  if (!tools?.startsWith('[')) throw new Error('its answer to tools/list held no list of tools')
  if (tools.length > MAX_TOOLS && itemsOf(tools).length > MAX_TOOLS)
    throw new Error(`its tool list is over the limit of ${MAX_TOOLS} tools`)
}

function others<Item extends Listed>(list: unknown, key: string): Item[] {
  const items = Array.isArray(list) ? list.flatMap((raw) => repairOther(raw, key)) : []
  return firstOfEach(items, key).slice(0, MAX_OTHERS) as Item[]
}

function firstOfEach<Item extends Listed>(items: Item[], key: string): Item[] {
  const byKey = new Map<unknown, Item>()
  for (const item of items) if (!byKey.has(item[key])) byKey.set(item[key], item)
  return [...byKey.values()]
}

function withArguments(prompt: Prompt): Prompt {
  if (prompt.arguments === undefined) return prompt
  const named = [prompt.arguments].flat().flatMap((raw) => repairOther(raw, 'name'))
  return {
    ...prompt,
    arguments: named.map((argument) => ({ ...argument, required: argument.required === true })),
  }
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
