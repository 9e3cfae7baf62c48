// Decodes a listing for the gateway. Whatever a server wrote, the result has the shapes that the rest trusts.

import { tryParseExact } from '../protocol/digits.ts'
import { LISTS, type List, PROMPTS, RESOURCES, TEMPLATES, TOOLS } from '../protocol/lists.ts'
import type { Era, Listed, Prompt, Resource, ResourceTemplate, ServerLists, Tool } from '../protocol/mcp.ts'
import { META, metaOf } from '../protocol/modern.ts'
import { errorOf, isNotFound, type Outcome } from '../protocol/outcome.ts'
import { repairResult } from '../protocol/repair-result.ts'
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
    tools: firstOfEach(
      [tools, withdrawn].flatMap((result) => itemsIn<Tool>(TOOLS, result, 'name')),
      'name',
    ),
    prompts: others<Prompt>(PROMPTS, prompts, 'name'),
    resources: others<Resource>(RESOURCES, resources, 'uri'),
    resourceTemplates: others<ResourceTemplate>(TEMPLATES, templates, 'uriTemplate'),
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

/** The items were repaired when they arrived, unless their list nested too deeply to be written out again. */
function itemsIn<Item extends Listed>(
  { method, field }: List,
  result: JsonObject | undefined,
  key: string,
): Item[] {
  const items = repairResult(method, result)?.[field]
  const maxLength = field === 'tools' ? MAX_NAME_LENGTH : MAX_URI_LENGTH
  return (Array.isArray(items) ? (items as Item[]) : [])
    .filter((item) => (item[key] as string).length <= maxLength)
    .map(tidy)
}

function others<Item extends Listed>(list: List, result: JsonObject | undefined, key: string): Item[] {
  return firstOfEach(itemsIn<Item>(list, result, key), key).slice(0, MAX_OTHERS)
}

function firstOfEach<Item extends Listed>(items: Item[], key: string): Item[] {
  const byKey = new Map<unknown, Item>()
  for (const item of items) if (!byKey.has(item[key])) byKey.set(item[key], item)
  return [...byKey.values()]
}

function tidy<Item extends Listed>(item: Item): Item {
  const fields = Object.entries(item).flatMap(([name, value]) => {
    if (value !== null && !isTooDeep(value)) return [[name, value]]
    return name === 'inputSchema' ? [[name, { type: 'object' }]] : []
  })
  return Object.fromEntries(fields) as Item
}
