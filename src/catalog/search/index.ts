import { Corpus, type Entry } from './corpus.ts'
import { Lexicon } from './lexicon.ts'
import { matchParts } from './matching.ts'
import { Names } from './names.ts'
import { Priors } from './priors.ts'
import { type Part, QueryReader } from './query.ts'
import { Analyzer } from './text/analyzer.ts'
import { TopicModel } from './topic-model.ts'
import type { Hit, Ranking, SearchableServer } from './types.ts'
import { VOCABULARY } from './vocabulary/index.ts'
import { WEIGHTS } from './weights.ts'

export type { Hit, Ranking, SearchableServer } from './types.ts'

const MAX_QUERY_LENGTH = 1000
/** A hit that scores less than this share of the best is noise. */
const NOISE = 0.25

let builtIn: Lexicon | undefined

/** Ranks the tools of a fixed set of servers. docs/search.md explains how. */
export class SearchIndex {
  readonly #corpus: Corpus
  readonly #reader: QueryReader
  readonly #topics: TopicModel
  readonly #names: Names
  readonly #priors: Priors

  /** `lexicon` is for measuring what the built-in vocabulary is worth. */
  constructor(servers: readonly SearchableServer[], lexicon: Lexicon = builtInLexicon()) {
    const analyzer = new Analyzer(lexicon)
    this.#corpus = new Corpus(servers, lexicon, analyzer)
    this.#reader = new QueryReader(this.#corpus, lexicon, analyzer)
    this.#topics = new TopicModel(this.#corpus, lexicon)
    this.#names = new Names(this.#corpus.entries)
    this.#priors = new Priors(this.#corpus)
  }

  search(query: string, server?: string): Ranking {
    const text = query.trim().slice(0, MAX_QUERY_LENGTH)
    const parts = this.#reader.read(text)
    const scores = this.#score(parts, server)
    const best = scores.reduce((a, b) => Math.max(a, b), 0)
    for (const [id, grade] of this.#names.find(text)) {
      if (server === undefined || this.#corpus.entries[id]?.server === server)
        scores[id] = (scores[id] ?? 0) + grade * (best + 1)
    }
    const hits: Hit[] = []
    this.#corpus.entries.forEach(({ server, tool }, id) => {
      const score = scores[id] ?? 0
      if (score > best * NOISE) hits.push({ server, tool, score })
    })
    hits.sort((a, b) => b.score - a.score)
    return { hits, confident: hits.length > 0 }
  }

  #score(parts: readonly Part[], server: string | undefined): Float32Array {
    const { tools, servers, asked } = matchParts(this.#corpus, parts)
    const similarity = this.#topics.similarity(parts)
    const best = tools.reduce((a, b) => Math.max(a, b), 0)
    return tools.map((words, id) => {
      const entry = this.#corpus.entries[id] as Entry
      if (server !== undefined && entry.server !== server) return 0
      const own = words + (WEIGHTS.sameTopic * words + WEIGHTS.topic * best) * (similarity[id] ?? 0)
      if (own === 0) return 0
      const siblings = Math.min(own, servers[entry.serverId] ?? 0)
      return (own + WEIGHTS.serverEvidence * siblings) * this.#priors.factor(id, asked)
    })
  }
}

function builtInLexicon(): Lexicon {
  builtIn ??= new Lexicon(VOCABULARY)
  return builtIn
}
