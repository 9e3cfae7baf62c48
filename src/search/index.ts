import { explainsQuery } from './confidence.ts'
import { Corpus } from './corpus.ts'
import { Direction } from './direction.ts'
import { type Entry, Indexer } from './indexer.ts'
import { Lexicon } from './lexicon.ts'
import { Names } from './names.ts'
import { bestFirst, highest, leaders } from './order.ts'
import { type Part, QueryReader } from './query.ts'
import { Scorer } from './scorer.ts'
import { clausesOf, NEARLY, type Step, seatSteps } from './steps.ts'
import type { Ranking, SearchableServer } from './types.ts'
import { BUILT_IN } from './vocabulary/built-in.precomputed.ts'
import { WEIGHTS } from './weights.ts'

export type { Hit, Ranking, SearchableServer } from './types.ts'

const MAX_QUERY_LENGTH = 1000
/** A hit that scores less than this share of the best is noise. */
const NOISE = 0.25
/** The same for one step of a request, which has only some of its words. */
const FAINT_STEP = 0.2
/** So many of the best tools have their direction read. */
const CONTENDERS = 12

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
  readonly #scorer: Scorer
  readonly #names: Names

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
    this.#scorer = new Scorer(this.#corpus, lexicon)
    this.#names = new Names(this.#corpus.entries)
  }

  search(query: string, server?: string): Ranking {
    const { entries } = this.#corpus
    const text = query.trim().slice(0, MAX_QUERY_LENGTH)
    const parts = this.#reader.read(text)
    const scores = this.#score(text, parts, server, 0)
    for (const name of server === undefined ? this.#names.serversIn(text) : []) {
      const [start, end] = this.#corpus.rangeOf(name)
      for (let id = start; id < end; id++) scores[id] = (scores[id] ?? 0) * WEIGHTS.namedServer
    }
    const best = highest(scores)
    const named = [...this.#names.find(text)].filter(
      ([id]) => server === undefined || entries[id]?.server === server,
    )
    for (const [id, grade] of named) scores[id] = (scores[id] ?? 0) + grade * (best + 1)
    const order = bestFirst(scores, best * NOISE)
    seatSteps(order, this.#stepsOf(text, server, best), named.length)
    const [first] = order
    const confident = first !== undefined && (named.length > 0 || explainsQuery(this.#corpus, first, parts))
    return { hits: order.map((id) => entries[id] as Entry), confident }
  }

  /** Scores under `share` of the best may be left at 0. */
  #score(text: string, parts: readonly Part[], server: string | undefined, share: number): Float32Array {
    const direction = new Direction(text, parts, this.#indexer.lexicon)
    const scores = this.#scorer.score(parts, server, direction.isAsked ? share * WEIGHTS.reversed : share)
    if (!direction.isAsked) return scores
    for (const id of leaders(scores, CONTENDERS))
      scores[id] =
        (scores[id] ?? 0) * WEIGHTS.reversed ** direction.reversal(this.#corpus.entries[id] as Entry)
    return scores
  }

  /** The clauses that some tool answers well. `best` is the highest score for the whole request. */
  #stepsOf(text: string, server: string | undefined, best: number): Step[] {
    return clausesOf(text).flatMap((clause) => {
      const parts = this.#reader.read(clause)
      if (parts.length < 2) return []
      const scores = this.#score(clause, parts, server, NEARLY)
      const [tool] = leaders(scores, 1)
      const score = scores[tool ?? 0] ?? 0
      const isAnswered =
        tool !== undefined && score > best * FAINT_STEP && explainsQuery(this.#corpus, tool, parts)
      return isAnswered ? { tool, score, scores } : []
    })
  }
}

function builtInLexicon(): Lexicon {
  builtIn ??= new Lexicon(BUILT_IN)
  return builtIn
}
