import type { Catalog } from '../catalog/catalog.ts'
import { type Ranking, SearchIndex } from '../catalog/search/index.ts'
import type { SearchRequest } from './request.ts'
import type { Roster } from './roster.ts'

const indexes = new WeakMap<object, { catalogs: Catalog[]; index: SearchIndex }>()

/** Ranks the tools that are known now. The index is built at the first search, and again after a change. */
export async function rank(roster: Roster, { query, server, regex }: SearchRequest): Promise<Ranking> {
  const catalogs = roster.backends.flatMap(({ catalog }) => catalog ?? [])
  const inScope = catalogs.filter(({ name }) => server === undefined || name === server)
  if (query === '') {
    const listed = server === undefined ? [] : inScope
    const hits = listed.flatMap(({ name, tools }) => tools.map((tool) => ({ server: name, tool, score: 0 })))
    return { hits, confident: hits.length > 0 }
  }
  if (regex) {
    const hits = (await import('../catalog/search/regex.ts')).searchByRegex(inScope, query)
    return { hits, confident: hits.length > 0 }
  }
  // Rosters that hold the same catalogs, as the hub's sessions do, share one index.
  const key = catalogs[0] ?? roster
  let built = indexes.get(key)
  if (built?.catalogs.length !== catalogs.length || built.catalogs.some((old, at) => old !== catalogs[at])) {
    built = { catalogs, index: new SearchIndex(catalogs) }
    indexes.set(key, built)
  }
  return built.index.search(query, server)
}
