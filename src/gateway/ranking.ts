import { type Ranking, type SearchableServer, SearchIndex } from '../catalog/search/index.ts'
import type { SearchRequest } from './request.ts'
import type { Roster } from './roster.ts'

const indexes = new WeakMap<object, { catalogs: readonly SearchableServer[]; index: SearchIndex }>()

/** Ranks the tools that are known now. */
export function rank({ backends }: Roster, request: SearchRequest): Promise<Ranking> {
  return rankAmong(
    backends.flatMap(({ catalog }) => catalog ?? []),
    request,
  )
}

/** The index is built at the first search, and again after a change. */
export async function rankAmong(
  catalogs: readonly SearchableServer[],
  { query, server, regex, only }: SearchRequest,
): Promise<Ranking> {
  const inScope = catalogs.filter(({ name }) => server === undefined || name === server)
  if (query === '') {
    const listed = server === undefined && !only ? [] : inScope
    const hits = listed.flatMap(({ name, tools }) => tools.map((tool) => ({ server: name, tool, score: 0 })))
    return { hits, confident: hits.length > 0 }
  }
  if (regex) {
    const hits = (await import('../catalog/search/regex.ts')).searchByRegex(inScope, query)
    return { hits, confident: hits.length > 0 }
  }
  // Rosters that hold the same catalogs, as the hub's sessions do, share one index.
  const key = catalogs[0] ?? catalogs
  let built = indexes.get(key)
  if (built?.catalogs.length !== catalogs.length || built.catalogs.some((old, at) => old !== catalogs[at])) {
    built = { catalogs, index: new SearchIndex(catalogs) }
    indexes.set(key, built)
  }
  return built.index.search(query, server)
}
