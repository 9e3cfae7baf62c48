import type { Corpus, Posting } from './corpus.ts'
import type { Lexicon } from './lexicon.ts'
import type { Part } from './query.ts'

/** Added to a vector's squared length, so that one faint word does not make a text wholly about its topic. */
const DOUBT = 0.5

/** Places tools and queries among the vocabulary's topics, so that they can meet without sharing a word. */
export class TopicModel {
  readonly #lexicon: Lexicon
  /** For each topic, how much each tool is about it. */
  readonly #columns: Float32Array[]
  /** Of each tool's vector. */
  readonly #lengths: Float32Array

  constructor(corpus: Corpus, lexicon: Lexicon) {
    const toolCount = corpus.entries.length
    this.#lexicon = lexicon
    this.#columns = Array.from({ length: lexicon.topicCount }, () => new Float32Array(toolCount))
    // Sorted, so that sums are rounded alike in whatever order the dictionary met the terms.
    for (const term of corpus
      .terms()
      .filter((term) => lexicon.has(term))
      .sort()) {
      for (const { topic, share } of lexicon.topics(term))
        addPosting(this.#columns[topic] as Float32Array, corpus.posting(term) as Posting, share)
    }
    const squares = new Float32Array(toolCount).fill(DOUBT)
    for (const column of this.#columns) addSquares(squares, column)
    this.#lengths = squares.map(Math.sqrt)
  }

  /** For each tool, the cosine between its topics and the query's. */
  similarity(parts: readonly Part[]): Float32Array {
    const wanted = new Map<number, number>()
    for (const { term, weight } of parts) {
      for (const { topic, share } of this.#lexicon.topics(term)) {
        wanted.set(topic, (wanted.get(topic) ?? 0) + share * weight)
      }
    }
    const length = Math.hypot(Math.sqrt(DOUBT), ...wanted.values())
    const similarity = new Float32Array(this.#lengths.length)
    for (const [topic, amount] of wanted)
      addColumn(similarity, this.#columns[topic] as Float32Array, amount / length)
    for (let tool = 0; tool < similarity.length; tool++)
      similarity[tool] = (similarity[tool] ?? 0) / (this.#lengths[tool] ?? 1)
    return similarity
  }
}

function addPosting(sums: Float32Array, { tools, impacts }: Posting, factor: number): void {
  for (let at = 0; at < tools.length; at++) {
    const tool = tools[at] ?? 0
    sums[tool] = (sums[tool] ?? 0) + factor * (impacts[at] ?? 0)
  }
}

function addColumn(sums: Float32Array, column: Float32Array, factor: number): void {
  for (let tool = 0; tool < sums.length; tool++) sums[tool] = (sums[tool] ?? 0) + factor * (column[tool] ?? 0)
}

function addSquares(sums: Float32Array, column: Float32Array): void {
  for (let tool = 0; tool < sums.length; tool++) {
    const amount = column[tool] ?? 0
    sums[tool] = (sums[tool] ?? 0) + amount * amount
  }
}
