import type { Corpus } from './corpus.ts'
import type { Lexicon } from './lexicon.ts'
import { matchParts } from './matching.ts'
import { highest } from './order.ts'
import { MAX_FACTOR, Priors } from './priors.ts'
import type { Part } from './query.ts'
import { TopicModel } from './topic-model.ts'
import { WEIGHTS } from './weights.ts'

/** Weighs words, topics and priors into one score for each tool. */
export class Scorer {
  readonly #corpus: Corpus
  readonly #topics: TopicModel
  readonly #priors: Priors

  constructor(corpus: Corpus, lexicon: Lexicon) {
    this.#corpus = corpus
    this.#topics = new TopicModel(corpus, lexicon)
    this.#priors = new Priors(corpus)
  }

  /** By position in the entries. Tools of a server other than `server` score 0, and so may those under `share` of the best. */
  score(parts: readonly Part[], server: string | undefined, share: number): Float32Array {
    const { serverIds } = this.#corpus
    const [start, end] = this.#corpus.rangeOf(server)
    const { tools, servers, asked } = matchParts(this.#corpus, parts)
    const similarity = this.#topics.similarity(parts)
    // Topics count in proportion to the best match by words, and alone when there is none.
    const best = highest(tools) || 1
    const scores = new Float32Array(tools.length)
    let floor = 0
    for (let id = start; id < end; id++) {
      const words = tools[id] ?? 0
      const own = words + (WEIGHTS.sameTopic * words + WEIGHTS.topic * best) * (similarity[id] ?? 0)
      if (own === 0) continue
      // A server's other tools can strengthen a tool's own evidence, but not replace it.
      const siblings = Math.min(own, servers[serverIds[id] ?? 0] ?? 0)
      const evidence = own + WEIGHTS.serverEvidence * siblings
      if (evidence * MAX_FACTOR < floor) continue
      const score = evidence * this.#priors.factor(id, asked)
      scores[id] = score
      floor = Math.max(floor, score * share)
    }
    return scores
  }
}
