import type { ServerConfig } from '../config/types.ts'
import { hasValidHeaders } from '../protocol/header-annotations.ts'
import type { ServerLists, Tool } from '../protocol/mcp.ts'
import { metaOf } from '../protocol/modern.ts'
import { isObject } from '../support/json.ts'
import type { Log } from '../support/product.ts'
import type { Secrets } from '../support/secrets.ts'
import { quote } from '../support/text.ts'
import type { Listing } from './listing.ts'
import { decodeLists, sourcesOf } from './lists.ts'
import { withoutSecrets } from './masking.ts'
import { qualifiedName } from './names.ts'
import { isAllowed, matchesTool } from './patterns.ts'

export interface SearchableServer {
  name: string
  instructions?: string
  about?: string
  tools: readonly Tool[]
  /** The user's `searchKeywords` for a tool: strong evidence, in any language. */
  keywords?: (tool: Tool) => readonly string[]
}

/** What a server offers to a model: decoded, masked and filtered. A change makes a new object. */
export interface Catalog extends SearchableServer {
  lists: ServerLists
  /** By raw name, and by the part of the qualified name that follows the server's. */
  readonly byName: Map<string, Tool>
}

/** The hub's sessions each have their own server, and most often the same catalog. They share one copy. */
const latest = new WeakMap<ServerConfig, { sources: (string | undefined)[]; catalog: Catalog }>()

/** `isLive` is for the listing of a process that is running. */
export function toCatalog(
  config: ServerConfig,
  listing: Listing,
  isLive: boolean,
  secrets: () => Secrets,
  log: Log,
): Catalog {
  const sources = sourcesOf(listing, isLive)
  const known = latest.get(config)
  if (known?.sources.every((source, at) => source === sources[at])) return known.catalog
  const { name, searchKeywords, launch } = config
  const lists = withoutSecrets(decodeLists(listing.era, sources), secrets())
  if (lists.era === 'modern' && launch.transport !== 'stdio') {
    const invalid = lists.tools.filter((tool) => !hasValidHeaders(tool))
    for (const tool of isLive ? invalid : [])
      log(`server "${name}": its tool ${quote(tool.name)} is left out: an x-mcp-header is not valid`)
    lists.tools = lists.tools.filter((tool) => !invalid.includes(tool))
  }
  const tools = lists.tools.filter((tool) => isForModel(tool) && isAllowed(config, tool.name))
  let byName: Map<string, Tool> | undefined
  const keywords = (tool: Tool): string[] =>
    Object.entries(searchKeywords).flatMap(([pattern, words]) =>
      matchesTool([pattern], name, tool.name) ? words : [],
    )
  const catalog = {
    name,
    instructions: lists.instructions,
    about: lists.about,
    tools,
    keywords,
    lists,
    get byName() {
      byName ??= indexByName(name, tools)
      return byName
    },
  }
  latest.set(config, { sources, catalog })
  return catalog
}

/** MCP Apps, and OpenAI's before it, mark the tools that only a server's own page may call. */
export function isForModel(tool: Tool): boolean {
  const { ui, 'openai/visibility': older } = metaOf(tool)
  const visibility = isObject(ui) ? ui.visibility : undefined
  return visibility == null ? older !== 'private' : [visibility].flat().includes('model')
}

function indexByName(server: string, tools: Tool[]): Map<string, Tool> {
  const byName = new Map(
    tools.map((tool) => [qualifiedName(server, tool.name).slice(server.length + 2), tool]),
  )
  for (const tool of tools) byName.set(tool.name, tool)
  return byName
}
