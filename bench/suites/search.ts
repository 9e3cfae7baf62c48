import { type SearchableServer, SearchIndex } from '../../src/catalog/search/index.ts'
import { VOCABULARY } from '../../src/catalog/search/vocabulary/index.ts'
import type { Tool } from '../../src/wire/mcp.ts'

type Search = (query: string) => unknown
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

/** Times the ranker beside plain BM25 on generated catalogs. */
export default async function benchSearch(): Promise<void> {
  // The larger catalog goes first, so that it pays for reading the vocabulary and for cold code.
  for (const size of [10_000, 1_000]) {
    const servers = generateServers(size)
    const ours = measure(() => {
      const index = new SearchIndex(servers)
      return (query) => index.search(query)
    })
    const plain = measure(() => plainBm25(servers))
    console.log(`\n${`Search, ${size} tools (ms)`.padEnd(28)}    ours    BM25   ratio`)
    for (const [label, time] of ours) {
      const baseline = plain.get(label) ?? Number.NaN
      const cells = [time, baseline, time / baseline].map((cell) => cell.toFixed(2).padStart(8))
      console.log(label.padEnd(28) + cells.join(''))
    }
  }
}

function measure(build: () => Search): Map<string, number> {
  const start = performance.now()
  const search = build()
  const indexed = performance.now()
  search('send a message to the team')
  const answered = performance.now()
  const times: number[] = []
  for (let round = 0; round < ROUNDS; round++) {
    for (const query of QUERIES) {
      const before = performance.now()
      search(query)
      times.push(performance.now() - before)
    }
  }
  times.sort((a, b) => a - b)
  return new Map([
    ['index', indexed - start],
    ['first search, with index', answered - start],
    ['median search', times[Math.floor(times.length * 0.5)]!],
    ['p95 search', times[Math.floor(times.length * 0.95)]!],
  ])
}

/** Words come from the vocabulary, so that every expansion of a query finds tools: the costly case. */
function generateServers(size: number): SearchableServer[] {
  const random = seeded(size)
  const words = [...new Set(VOCABULARY.join(' ').match(/[a-z]{3,}/g))]
  const skewed = (): string => words[Math.floor(random() ** 2 * words.length)]!
  return Array.from({ length: size / TOOLS_PER_SERVER }, (_, at) => {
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
    const tools = Array.from({ length: TOOLS_PER_SERVER }, tool)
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
