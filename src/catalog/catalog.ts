import type { ServerConfig } from '../config/types.ts'
import { parseExact } from '../wire/digits.ts'
import type { Offer, Tool } from '../wire/mcp.ts'
import { qualifiedName } from './names.ts'
import { isAllowed, matchesTool } from './patterns.ts'
import type { SearchableServer } from './search/index.ts'

/** What a server offers once its filters are applied. A change makes a new object. */
export interface Catalog extends SearchableServer {
  offer: Offer
  /** By raw name, and by the part of the qualified name that follows the server's. */
  readonly byName: Map<string, Tool>
}

/** The hub's sessions each have their own server, and most often the same catalog. They share one copy. */
const latest = new WeakMap<ServerConfig, { json: string; catalog: Catalog }>()

export function toCatalog(config: ServerConfig, json: string): Catalog {
  const known = latest.get(config)
  if (known?.json === json) return known.catalog
  const { name, searchKeywords } = config
  const offer = parseExact(json) as Offer
  const tools = offer.tools.filter((tool) => isAllowed(config, tool.name))
  let byName: Map<string, Tool> | undefined
  const keywords = (tool: Tool): string[] =>
    Object.entries(searchKeywords).flatMap(([pattern, words]) =>
      matchesTool([pattern], name, tool.name) ? words : [],
    )
  const catalog = {
    name,
    instructions: offer.instructions,
    about: offer.about,
    tools,
    keywords,
    offer,
    get byName() {
      byName ??= indexByName(name, tools)
      return byName
    },
  }
  latest.set(config, { json, catalog })
  return catalog
}

function indexByName(server: string, tools: Tool[]): Map<string, Tool> {
  const byName = new Map(
    tools.map((tool) => [qualifiedName(server, tool.name).slice(server.length + 2), tool]),
  )
  for (const tool of tools) byName.set(tool.name, tool)
  return byName
}
