// Answers a wrong name with what a search for it would have given, so that a guess never costs more than a search.
import { isForModel } from '../catalog/catalog.ts'
import { qualifiedName } from '../catalog/names.ts'
import { isAllowed } from '../catalog/patterns.ts'
import { DEFAULT_LIMIT, hitLine } from '../catalog/signature.ts'
import { restoreDigits } from '../protocol/digits.ts'
import type { Hit } from '../search/index.ts'
import { nearest } from '../support/suggest.ts'
import { quote } from '../support/text.ts'
import { shownName } from './actions/describe.ts'
import type { Context } from './context.ts'
import type { Reading } from './lookup.ts'

/** `isOpen` tells that the name has no server's prefix. */
export async function unknownTool(
  context: Context,
  typed: string,
  readings: Reading[],
  isOpen: boolean,
): Promise<string[]> {
  const { formatCall } = context
  for (const { backend, rest } of readings) {
    const hidden = backend.catalog?.lists.tools.find(({ name }) => name === rest)
    if (hidden && !isAllowed(backend.config, rest))
      return [`${quote(typed)} is excluded by the config of server "${backend.name}", so it cannot be used.`]
    if (hidden && !isForModel(hidden))
      return [`${quote(typed)} is only for the app of server "${backend.name}", so it cannot be used.`]
  }
  const [only] = readings.length === 1 ? readings : []
  // The line about its failure follows.
  if (only && !isOpen && !only.backend.catalog) return [`${quote(typed)} did not run.`]
  const server = isOpen ? undefined : only?.backend.name
  const hits = await likelyTools(context, (server && only?.rest) || typed, readings, server)
  const refresh =
    !isOpen && only?.backend.catalog
      ? ` If the server has changed, ${formatCall({ connect: only.backend.name })} lists it again.`
      : ''
  return [
    `There is no known tool ${quote(typed)}, so nothing ran.${hits.length > 0 ? ' Did you mean one of these?' : ''}`,
    ...hits,
    `(Find others with ${formatCall({ search: 'what you need' })}.${refresh})`,
  ]
}

/** Misspellings come first. A server with few tools shows them all, since a guess may share no word with the right one. */
export async function likelyTools(
  { registry }: Context,
  guess: string,
  readings: Reading[],
  server?: string,
): Promise<string[]> {
  const misspelt = readings.flatMap(({ backend: { name, catalog }, rest }): Hit[] => {
    const names = catalog?.tools.map((tool) => tool.name) ?? []
    const [near] = nearest(rest, names)
    const [qualified] = near
      ? []
      : nearest(
          guess,
          names.map((tool) => qualifiedName(name, tool)),
        )
    const tool = catalog?.byName.get(near ?? qualified?.slice(name.length + 2) ?? '')
    return tool ? [{ server: name, tool }] : []
  })
  const words = guess
    .replace(/^mcp__/, '')
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replace(/[_:/.-]+/g, ' ')
    .trim()
  const { rank } = await import('./ranking.ts')
  const search = (query: string): Promise<Hit[]> =>
    rank(registry, { query, server, regex: false }).then(({ hits }) => hits)
  const [found, listed] = [await search(words), server === undefined ? [] : await search('')]
  const all = [
    ...misspelt.slice(0, 2),
    ...found,
    ...(listed.length <= DEFAULT_LIMIT || found.length === 0 ? listed : []),
  ]
  const hits = [...new Map(all.map((hit) => [hit.tool, hit])).values()].slice(0, DEFAULT_LIMIT)
  return hits.map(({ server, tool }) => restoreDigits(hitLine(shownName(registry, server, tool), tool, true)))
}
