import type { Catalog } from '../../catalog/catalog.ts'
import { qualifiedName } from '../../catalog/names.ts'
import { DEFAULT_LIMIT, hitLine, signature, summary } from '../../catalog/signature.ts'
import { restoreDigits } from '../../protocol/digits.ts'
import { serverTopic } from '../../search/server-topic.ts'
import { formatDuration, oneLine, plural } from '../../support/text.ts'
import { type Answer, type Caller, type FormatCall, textAnswer } from '../answer.ts'
import type { Backend } from '../backend.ts'
import type { Context } from '../context.ts'
import { rank } from '../ranking.ts'
import type { SearchRequest } from '../request.ts'
import { shownName } from './describe.ts'
import { moreLines, otherLine, rankOthers } from './search-others.ts'

const MAX_LIMIT = 40
/** Resources and prompts come on top of the limit, so they are few while there are tools to show. */
const OTHERS_BESIDE_TOOLS = 2
const ASKS_FOR_OTHERS = /resource|prompt|template|:\/\/|资源|提示词|模板/i
const OLD_CATALOG_MS = 7 * 86_400_000
/** Past this many servers, the overview shortens each one's topic. */
const OVERVIEW_CHARACTERS = 4000

/** Reading every tool's name again would make a miss the slowest kind of search. */
const topics = new WeakMap<Catalog, { length: number; text: string }>()

/** The notes that each conversation has had already. */
const told = new WeakMap<object, Set<string>>()

export type SearchData = {
  hits: { name: string; server: string; tool: string; signature: string; description: string }[]
  total: number
  offset: number
  /** The lines that follow the hits. */
  notes: string[]
}

/** Only a hit's line starts with a name. Every other line starts with `(` or `-`. */
export async function search(
  context: Context,
  request: SearchRequest,
  { signal, identity }: Caller,
): Promise<Answer> {
  const { registry, catalogLoader, directTools, formatCall } = context
  const scope = request.server === undefined ? registry.backends : [registry.get(request.server)]
  // A server that has kept one answer waiting delays another only when nothing else answers it.
  const overdue = scope.filter((backend) => catalogLoader.isOverdue(backend))
  await catalogLoader.list(
    scope.filter((backend) => !overdue.includes(backend)),
    { signal },
  )
  if (request.only) return searchOthers(context, scope, request)
  const catalogs = scope.map(({ catalog }) => catalog)
  let ranking = await rank(registry, request)
  if (!ranking.confident || request.server !== undefined) {
    const doubted = scope.filter((backend) =>
      backend.catalog ? backend.needsListing({ isInDoubt: true }) : overdue.includes(backend),
    )
    await catalogLoader.list(doubted, { signal, isInDoubt: true })
    if (doubted.length > 0 || scope.some(({ catalog }, at) => catalog !== catalogs[at]))
      ranking = await rank(registry, request)
  }

  const { offset, query, includeSchemas } = request
  const limit = limitOf(request)
  const total = ranking.hits.length
  const page = ranking.hits
    .slice(offset, offset + limit)
    .map(({ server, tool }) => ({ name: shownName(registry, server, tool), server, tool }))
  const promoted = directTools.noteShown(
    page.map((hit) => ({ ...hit, name: qualifiedName(hit.server, hit.tool.name) })),
  )
  const guided = registry.find(page[0]?.server ?? '')

  const others = await rankOthers(registry.backends, request)
  const worthShowing = others.confident && offset === 0 ? others.hits : []
  const wantsOthers = query !== '' && (!ranking.confident || ASKS_FOR_OTHERS.test(query))
  const shown = wantsOthers ? worthShowing.slice(0, total > 0 ? OTHERS_BESIDE_TOOLS : DEFAULT_LIMIT) : []
  const isAnswered = ranking.confident || worthShowing.length > 0
  const known = told.get(identity) ?? new Set<string>()
  told.set(identity, known)
  const isNew = (note: string): boolean => !known.has(note) && Boolean(known.add(note))
  const isConcerned = (backend: Backend): boolean =>
    isNew(`failed ${backend.name}`) ||
    total === 0 ||
    scope.length === 1 ||
    catalogLoader.isPending(backend) ||
    query.toLowerCase().includes(backend.name.toLowerCase())

  const notes = [
    ...pageNotes(total, request, formatCall),
    ...shown.map((other) => otherLine(other, formatCall)),
    ...(query && !wantsOthers ? [] : moreLines(worthShowing.slice(shown.length), request, formatCall)),
    promoted.length > 0 && `(Now also tools of your own: ${promoted.join(', ')})`,
    guided?.catalog?.instructions?.trim() &&
      isNew(`notes ${guided.name}`) &&
      `(Server's usage notes: ${formatCall({ instructions: guided.name })})`,
    ...(isAnswered ? [] : total > 0 ? doubtful(scope, formatCall) : overview(scope, request, formatCall)),
    ...catalogLoader.gaps(scope.filter((backend) => !backend.catalog && isConcerned(backend))),
    ...(isAnswered || request.server !== undefined ? [] : misconfigured(context)),
  ].filter((note) => typeof note === 'string' && note !== '') as string[]

  const lines = page.map(({ name, tool }) => hitLine(name, tool, includeSchemas))
  const hits = page.map((hit) => ({
    ...hit,
    tool: hit.tool.name,
    signature: restoreDigits(signature(hit.tool)),
    description: summary(hit.tool),
  }))
  const data: SearchData = { hits, total, offset, notes }
  return textAnswer(restoreDigits([...lines, ...notes].join('\n')), data)
}

async function searchOthers(
  context: Context,
  scope: readonly Backend[],
  request: SearchRequest,
): Promise<Answer> {
  const { registry, catalogLoader, formatCall } = context
  const { offset, only, query } = request
  const { hits } = await rankOthers(registry.backends, request)
  const notes = [
    ...hits.slice(offset, offset + limitOf(request)).map((other) => otherLine(other, formatCall)),
    ...pageNotes(hits.length, request, formatCall),
    ...(hits.length === 0 ? [`(No ${only} ${query ? 'match' : 'are known'}.)`] : []),
    ...catalogLoader.gaps(scope),
  ]
  const data: SearchData = { hits: [], total: hits.length, offset, notes }
  return textAnswer(notes.join('\n'), data)
}

function limitOf({ limit, query }: SearchRequest): number {
  return Math.min(MAX_LIMIT, Math.max(1, limit ?? (query ? DEFAULT_LIMIT : MAX_LIMIT)))
}

function pageNotes(total: number, request: SearchRequest, formatCall: FormatCall): string[] {
  const next = request.offset + limitOf(request)
  if (total > next) return [`(${total - next} more: repeat with ${formatCall({ offset: next })})`]
  return total > 0 && request.offset >= total
    ? [`("offset" is past the last of ${plural(total, 'hit')}.)`]
    : []
}

/** For hits that account for little of the query. Most are right all the same, so this is brief. */
function doubtful(scope: readonly Backend[], formatCall: FormatCall): string[] {
  const old = scope.flatMap((backend) => {
    const note = backend.catalog && ageNote(backend, formatCall)
    return note ? `(${backend.name}:${note})` : []
  })
  return [`(If none fits, ${otherWays(formatCall)})`, ...old]
}

/** What there is to search, so that the next search succeeds. */
function overview(
  scope: readonly Backend[],
  { query, server }: SearchRequest,
  formatCall: FormatCall,
): string[] {
  const known = scope.flatMap((backend) => (backend.catalog ? [{ backend, catalog: backend.catalog }] : []))
  const verdict = query && 'No tool matches. '
  // The line about its failure follows.
  if (known.length === 0) return server === undefined ? [`(${verdict}No server's tools are known.)`] : []
  const topicLength = Math.max(20, Math.floor(OVERVIEW_CHARACTERS / known.length))
  return [
    `(${verdict}You can ${otherWays(formatCall)})`,
    ...known.map(
      ({ backend, catalog }) =>
        `- ${backend.name} (${plural(catalog.tools.length, 'tool')}): ${topicOf(catalog, topicLength)}${ageNote(backend, formatCall)}`,
    ),
  ]
}

function otherWays(formatCall: FormatCall): string {
  return `try other words, list a server with ${formatCall({ search: '', server: 'NAME' })}, or refresh one with ${formatCall({ connect: 'NAME' })}.`
}

function ageNote({ name, listedAt = 0 }: Backend, formatCall: FormatCall): string {
  const age = Date.now() - listedAt
  return age > OLD_CATALOG_MS
    ? ` [This list is ${formatDuration(age)} old; ${formatCall({ connect: name })} refreshes it.]`
    : ''
}

function topicOf(catalog: Catalog, length: number): string {
  const known = topics.get(catalog)
  if (known?.length === length) return known.text
  const text = oneLine(serverTopic(catalog), length)
  topics.set(catalog, { length, text })
  return text
}

function misconfigured({ registry, formatCall }: Context): string[] {
  const names = registry.inactive.filter(({ problem }) => problem).map(({ name }) => name)
  return names.length > 0
    ? [`(Off for a config error: ${names.join(', ')}. ${formatCall({})} gives the cause.)`]
    : []
}
