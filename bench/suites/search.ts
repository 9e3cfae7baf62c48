import { setTimeout as sleep } from 'node:timers/promises'
import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import type { Tool } from '../../src/protocol/mcp.ts'
import { type SearchableServer, SearchIndex } from '../../src/search/index.ts'
import { VOCABULARY } from '../../src/search/vocabulary/index.ts'
import type { Workspace } from '../../test/support/workspace.ts'
import { inWorkspace, median, type Row, race, report, timed } from '../measure.ts'

type Search = (query: string) => unknown
type Times = Record<'first' | 'later' | 'p95' | 'miss', number>
type Random = () => number

const TOOLS_PER_SERVER = 25
const ROUNDS = 30
const VERBS = 'get list create update delete search send export run check'.split(' ')
const GLUE = 'the a of to for in with by and from'.split(' ')
const QUERIES = [
  'list',
  'create issue',
  'serach mesages',
  'get_file_contents',
  'take a picture of the page',
  'get rid of the old rows in the orders table',
  '帮我查一下明天北京的天气',
  'Find the cheapest flight from London to Tokyo next week, book a hotel near the station, and email the plan to my team',
]

/** Times the ranker beside plain BM25 on generated catalogs, alone and then through `serve`. */
export default async function benchSearch(): Promise<void> {
  // The larger catalog goes first, so that it pays for cold code.
  for (const size of [10_000, 1_000]) {
    const servers = generateServers(size)
    let previous: SearchIndex | undefined
    const ours = await inMemory(servers, (catalogs) => {
      const index = new SearchIndex(catalogs, { previous })
      previous = index
      return (query) => index.search(query)
    })
    const plain = await inMemory(servers, plainBm25)
    console.log(`\nIn memory: ${size} tools.`)
    report('plain BM25', [
      ...timeRows(ours, plain),
      ['Search after one server changed, ms', ours.changed, plain.changed],
      ['Memory held, MiB', ours.mebibytes, plain.mebibytes],
    ])
  }
  await inWorkspace((w) => throughServe(w, 1_000, TOOLS_PER_SERVER))
  await inWorkspace((w) => throughServe(w, 10_000, 10 * TOOLS_PER_SERVER))
  await inWorkspace((w) => throughServe(w, 10_000, TOOLS_PER_SERVER))
}

/** What a client waits for, from request to answer, in a fresh `serve` whose catalogs are on disk. */
async function throughServe(w: Workspace, size: number, toolsPerServer: number): Promise<void> {
  const servers = generateServers(size, toolsPerServer)
  const entries = servers.map(({ name, instructions, tools }) =>
    w.scripted(name, { instructions, toolsFile: w.write(`${name}.json`, tools) }),
  )
  const warming = await w.serve(entries)
  while ((await warming.ask({ search: '' })).includes('is still starting'));
  await warming.close()

  const { ours, plain } = await race(5, {
    ours: async () => {
      const peer = await w.serve(entries)
      peer.keeps = false
      return timeSearches(async (search) => {
        const answer = await peer.ask({ search })
        if (!/^(?:[\w-]+__|\(No tool matches)/.test(answer)) throw new Error(answer)
      }).finally(() => peer.close())
    },
    plain: () => {
      let search: Search | undefined
      return timeSearches((query) => {
        search ??= plainBm25(servers)
        return search(query)
      })
    },
  })
  if (servers.some(({ name }) => w.starts(name).length !== 1)) throw new Error('The catalog was not warm.')
  console.log(`\nThrough serve: ${size} tools of ${servers.length} servers, medians of 5 launches.`)
  report('BM25 in memory', timeRows(ours, plain))
}

function timeRows(ours: Times, plain: Times): Row[] {
  return [
    ['First search, ms', ours.first, plain.first, '500'],
    ['Median later search, ms', ours.later, plain.later, '5'],
    ['p95 later search, ms', ours.p95, plain.p95, '5'],
    ['Search with no hit, ms', ours.miss, plain.miss, '5'],
  ]
}

async function timeSearches(search: Search): Promise<Times> {
  const first = await timed(() => search('send a message to the team'))
  const times: number[] = []
  const misses: number[] = []
  for (let round = 0; round < ROUNDS; round++) {
    for (const query of QUERIES) times.push(await timed(() => search(query)))
    misses.push(await timed(() => search('qqzzxx')))
  }
  const p95 = times.toSorted((a, b) => a - b)[Math.floor(times.length * 0.95)]!
  return { first, later: median(times), p95, miss: median(misses) }
}

async function inMemory(servers: SearchableServer[], build: (servers: SearchableServer[]) => Search) {
  const before = await mebibytesHeld()
  let search: Search | undefined
  const times = await timeSearches((query) => {
    search ??= build(servers)
    return search(query)
  })
  const mebibytes = (await mebibytesHeld()) - before
  search?.('Keeps the index alive until it is weighed.')
  const changes: number[] = []
  for (let at = 0; at < 5; at++) {
    servers[at] = structuredClone(servers[at]!)
    changes.push(await timed(() => build(servers)('send a message to the team')))
  }
  return { ...times, mebibytes, changed: median(changes) }
}

async function mebibytesHeld(): Promise<number> {
  setFlagsFromString('--expose-gc')
  // Array buffers are freed a moment after they are collected.
  for (let pass = 0; pass < 2; pass++) await sleep(20, runInNewContext('gc')())
  const { heapUsed, arrayBuffers } = process.memoryUsage()
  return (heapUsed + arrayBuffers) / 2 ** 20
}

/** Words come from the vocabulary, so that every expansion of a query finds tools: the costly case. */
function generateServers(size: number, toolsPerServer = TOOLS_PER_SERVER): SearchableServer[] {
  const random = seeded(size)
  const words = [...new Set(VOCABULARY.join(' ').match(/[a-z]{3,}/g))]
  const skewed = (): string => words[Math.floor(random() ** 2 * words.length)]!
  return Array.from({ length: size / toolsPerServer }, (_, at) => {
    const subjects = Array.from({ length: 12 }, () => pick(words, random))
    const word = (): string =>
      random() < 0.3 ? pick(GLUE, random) : random() < 0.4 ? pick(subjects, random) : skewed()
    const sentence = (length: number): string => `${Array.from({ length }, word).join(' ')}.`
    const tool = (): Tool => {
      const name = [pick(VERBS, random), pick(subjects, random), pick(subjects, random)]
      const fields = Array.from({ length: 4 }, () => [skewed(), { type: 'string', description: sentence(7) }])
      return {
        name: name.join('_'),
        description: `${name.join(' ')} ${sentence(7)} ${sentence(20)}`,
        inputSchema: { type: 'object', properties: Object.fromEntries(fields) },
      }
    }
    const tools = Array.from({ length: toolsPerServer }, tool)
    return { name: `${subjects[0]}-${at}`, instructions: sentence(20), tools }
  })
}

/** An inverted index over server, name and description, with k1 1.2, b 0.75 and no stemming. */
function plainBm25(servers: readonly SearchableServer[]): Search {
  const split = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []
  const texts = servers.flatMap(({ name, tools }) =>
    tools.map((tool) => split(`${name} ${tool.name} ${tool.description}`)),
  )
  const average = texts.reduce((sum, text) => sum + text.length, 0) / texts.length
  const postings = new Map<string, Map<number, number>>()
  texts.forEach((text, id) => {
    for (const word of text) {
      const counts = postings.get(word) ?? new Map<number, number>()
      postings.set(word, counts.set(id, (counts.get(id) ?? 0) + 1))
    }
  })
  return (query) => {
    const scores = new Map<number, number>()
    for (const word of new Set(split(query))) {
      const counts = postings.get(word) ?? new Map<number, number>()
      const rarity = Math.log(1 + (texts.length - counts.size + 0.5) / (counts.size + 0.5))
      for (const [id, count] of counts) {
        const damping = 1.2 * (0.25 + (0.75 * texts[id]!.length) / average)
        scores.set(id, (scores.get(id) ?? 0) + (rarity * count * 2.2) / (count + damping))
      }
    }
    return [...scores].sort((a, b) => b[1] - a[1])
  }
}

function pick(words: readonly string[], random: Random): string {
  return words[Math.floor(random() * words.length)]!
}

/** Park and Miller's generator: every run sees the same catalog. */
function seeded(seed: number): Random {
  let state = seed
  return () => {
    state = (state * 48271) % 2147483647
    return state / 2147483647
  }
}
