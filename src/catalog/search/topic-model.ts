import { type Corpus, impact } from './corpus.ts'
import type { Lexicon } from './lexicon.ts'
import type { Part } from './query.ts'

/** Added to a vector's squared length, so that one faint word does not make a text wholly about its topic. */
const DOUBT = 0.5

/** Places tools and queries among the vocabulary's topics, so that they can meet without sharing a word. */
export class TopicModel {
  readonly #lexicon: Lexicon
  /** For each topic that any tool touches, how much each tool is about it. */
  readonly #columns = new Map<number, Float32Array>()
  readonly #toolCount: number

  constructor(corpus: Corpus, lexicon: Lexicon) {
    this.#lexicon = lexicon
    this.#toolCount = corpus.entries.length
    for (const [term, { tools, counts }] of corpus.postings) {
      for (const [topic, share] of lexicon.topics(term)) {
        const column = this.#columns.get(topic) ?? new Float32Array(this.#toolCount)
        this.#columns.set(topic, column)
        for (let at = 0; at < tools.length; at++) {
          const tool = tools[at] ?? 0
          column[tool] = (column[tool] ?? 0) + share * impact(counts[at] ?? 0)
        }
      }
    }
    this.#normalize()
  }

  /** For each tool, the cosine between its topics and the query's. */
  similarity(parts: readonly Part[]): Float32Array {
    const wanted = new Map<number, number>()
    for (const { term, weight } of parts) {
      for (const [topic, share] of this.#lexicon.topics(term)) {
        wanted.set(topic, (wanted.get(topic) ?? 0) + share * weight)
      }
    }
    const length = Math.hypot(Math.sqrt(DOUBT), ...wanted.values())
    const similarity = new Float32Array(this.#toolCount)
    for (const [topic, amount] of wanted) {
      const column = this.#columns.get(topic)
      if (!column) continue
      for (let tool = 0; tool < column.length; tool++) {
        similarity[tool] = (similarity[tool] ?? 0) + ((column[tool] ?? 0) * amount) / length
      }
    }
    return similarity
  }

  #normalize(): void {
    const squares = new Float32Array(this.#toolCount).fill(DOUBT)
    for (const column of this.#columns.values()) {
      for (let tool = 0; tool < column.length; tool++)
        squares[tool] = (squares[tool] ?? 0) + (column[tool] ?? 0) ** 2
    }
    for (const column of this.#columns.values()) {
      for (let tool = 0; tool < column.length; tool++)
        column[tool] = (column[tool] ?? 0) / Math.sqrt(squares[tool] ?? 1)
    }
  }
}
