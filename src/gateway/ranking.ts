import { type Ranking, type SearchableServer, SearchIndex } from '../search/index.ts'
import type { ServerRegistry } from './registry.ts'
import type { SearchRequest } from './request.ts'

type Query = Pick<SearchRequest, 'query' | 'server' | 'regex' | 'only'>

interface Built {
  catalogs: readonly SearchableServer[]
  index: SearchIndex
}

/** The latest index that each catalog is in. */
const indexes = new WeakMap<SearchableServer, Built>()

/** Ranks the tools that are known now. */
export function rank({ backends }: ServerRegistry, request: Query): Promise<Ranking> {
  return rankAmong(
    backends.flatMap((backend) => backend.catalog ?? backend.refresh().catalog ?? []),
    request,
  )
}

/** The index is built at the first search, and again after a change. */
export async function rankAmong(
  catalogs: readonly SearchableServer[],
  { query, server, regex, only }: Query,
): Promise<Ranking> {
  const inScope = catalogs.filter(({ name }) => server === undefined || name === server)
  if (query === '') {
    const listed = server === undefined && !only ? [] : inScope
    const hits = listed.flatMap(({ name, tools }) => tools.map((tool) => ({ server: name, tool })))
    return { hits, confident: hits.length > 0 }
  }
  if (regex) {
    const hits = (await import('../search/regex.ts')).searchByRegex(inScope, query)
    return { hits, confident: hits.length > 0 }
  }
  return indexOf(catalogs).search(query, server)
}

/** Registries that hold the same catalogs, as the hub's sessions do, share one index. */
function indexOf(catalogs: readonly SearchableServer[]): SearchIndex {
  let previous: Built | undefined
  for (const catalog of catalogs) {
    const built = indexes.get(catalog)
    if (!built || built === previous) continue
    if (built.catalogs.length === catalogs.length && built.catalogs.every((old, at) => old === catalogs[at]))
      return built.index
    previous = built
  }
  const built = { catalogs, index: new SearchIndex(catalogs, { previous: previous?.index }) }
  for (const catalog of catalogs) indexes.set(catalog, built)
  return built.index
}
