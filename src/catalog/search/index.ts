import { explainsQuery } from './confidence.ts'
import { Corpus } from './corpus.ts'
import { type Entry, Indexer } from './indexer.ts'
import { Lexicon } from './lexicon.ts'
import { matchParts } from './matching.ts'
import { Names } from './names.ts'
import { bestFirst, highest } from './order.ts'
import { Priors } from './priors.ts'
import { type Part, QueryReader } from './query.ts'
import { TopicModel } from './topic-model.ts'
import type { Ranking, SearchableServer } from './types.ts'
import { BUILT_IN } from './vocabulary/built-in.precomputed.ts'
import { WEIGHTS } from './weights.ts'

export type { Hit, Ranking, SearchableServer } from './types.ts'

const MAX_QUERY_LENGTH = 1000
/** A hit that scores less than this share of the best is noise. */
const NOISE = 0.25

interface Options {
  /** An index of nearly the same servers. Those that it has are not read again. */
  previous?: SearchIndex
  /** For measuring what the built-in vocabulary is worth. */
  lexicon?: Lexicon
}

let builtIn: Lexicon | undefined

/** Ranks the tools of a fixed set of servers. docs/search.md explains how. */
export class SearchIndex {
  readonly #indexer: Indexer
  readonly #corpus: Corpus
  readonly #reader: QueryReader
  readonly #topics: TopicModel
  readonly #names: Names
  readonly #priors: Priors

  constructor(servers: readonly SearchableServer[], { previous, lexicon = builtInLexicon() }: Options = {}) {
    const toolCount = servers.reduce((count, { tools }) => count + tools.length, 0)
    const used = previous ? previous.#indexer : undefined
    // Starting afresh now and then drops the words of catalogs that are gone.
    const indexer = used?.lexicon === lexicon && used.toolsRead <= 2 * toolCount ? used : new Indexer(lexicon)
    this.#indexer = indexer
    this.#corpus = new Corpus(
      servers.map((server) => indexer.index(server)),
      indexer.dictionary,
    )
    this.#reader = new QueryReader(this.#corpus, lexicon)
    this.#topics = new TopicModel(this.#corpus, lexicon)
    this.#names = new Names(this.#corpus.entries)
    this.#priors = new Priors(this.#corpus)
  }

  search(query: string, server?: string): Ranking {
    const { entries } = this.#corpus
    const text = query.trim().slice(0, MAX_QUERY_LENGTH)
    const parts = this.#reader.read(text)
    const scores = this.#score(parts, server)
    const best = highest(scores)
    const named = [...this.#names.find(text)].filter(([id]) => isWithin(entries[id] as Entry, server))
    for (const [id, grade] of named) scores[id] = (scores[id] ?? 0) + grade * (best + 1)
    const order = bestFirst(scores, best * NOISE)
    const hits = order.map((id) => entries[id] as Entry)
    const [first] = order
    const confident = first !== undefined && (named.length > 0 || explainsQuery(this.#corpus, first, parts))
    return { hits, confident }
  }

  #score(parts: readonly Part[], server: string | undefined): Float32Array {
    const { tools, servers, asked } = matchParts(this.#corpus, parts)
    const similarity = this.#topics.similarity(parts)
    // Topics count in proportion to the best match by words, and alone when there is none.
    const best = highest(tools) || 1
    const scores = new Float32Array(tools.length)
    for (let id = 0; id < scores.length; id++) {
      const entry = this.#corpus.entries[id] as Entry
      const words = tools[id] ?? 0
      const own = words + (WEIGHTS.sameTopic * words + WEIGHTS.topic * best) * (similarity[id] ?? 0)
      if (own === 0 || !isWithin(entry, server)) continue
      // A server's other tools can strengthen a tool's own evidence, but not replace it.
      const siblings = Math.min(own, servers[this.#corpus.serverIds[id] ?? 0] ?? 0)
      scores[id] = (own + WEIGHTS.serverEvidence * siblings) * this.#priors.factor(entry, asked)
    }
    return scores
  }
}

function isWithin(entry: Entry, server: string | undefined): boolean {
  return server === undefined || entry.server === server
}

function builtInLexicon(): Lexicon {
  builtIn ??= new Lexicon(BUILT_IN)
  return builtIn
}
