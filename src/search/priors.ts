import type { Corpus } from './corpus.ts'
import { stemOf } from './text/stem.ts'
import { WEIGHTS } from './weights.ts'

const CHANGING_VERBS =
  'add cancel close create edit insert modify move patch rename replace set stop update upload write'
const DESTROYING_VERBS = 'clear delete drop kill remove reset uninstall'
/** Keeps a one-word name from counting as fully covered too easily. */
const SHORT_NAME_DOUBT = 2
export const MAX_FACTOR = 1 + WEIGHTS.nameCoverage

/** What speaks for or against a tool, apart from how many words it shares with the query. */
export class Priors {
  // Flat arrays, since a search reads them for nearly every tool.
  /** The terms of each tool's name in turn. */
  readonly #terms: Int32Array
  /** For each tool, where its terms start. One more ends the last. */
  readonly #starts: Int32Array
  readonly #deprecated: Uint8Array
  /** By term id. */
  readonly #rarities: Float32Array
  /** By term id, the factor for a name that has it when the query does not ask for it. */
  readonly #ifUnasked: Float32Array

  constructor(corpus: Corpus) {
    const terms: number[] = []
    this.#starts = new Int32Array(corpus.entries.length + 1)
    this.#deprecated = new Uint8Array(corpus.entries.length)
    this.#rarities = new Float32Array(corpus.termCount)
    corpus.entries.forEach(({ name, isDeprecated }, tool) => {
      this.#starts[tool + 1] = terms.push(...name)
      this.#deprecated[tool] = Number(isDeprecated)
    })
    this.#terms = new Int32Array(terms)
    for (const id of terms) this.#rarities[id] ||= corpus.rarity(corpus.toolCount(id))
    this.#ifUnasked = new Float32Array(corpus.termCount).fill(1)
    const doubt = (verbs: string, factor: number): void => {
      for (const { id } of verbs.split(' ').flatMap((verb) => corpus.posting(stemOf(verb)) ?? []))
        this.#ifUnasked[id] = factor
    }
    doubt(CHANGING_VERBS, WEIGHTS.unaskedChange)
    doubt(DESTROYING_VERBS, WEIGHTS.unaskedDestruction)
  }

  /** A factor for the tool's score, given how surely the query asks for each term. */
  factor(tool: number, asked: Float32Array): number {
    let factor = this.#deprecated[tool] ? WEIGHTS.deprecated : 1
    let covered = 0
    let whole = SHORT_NAME_DOUBT
    const end = this.#starts[tool + 1] ?? 0
    for (let at = this.#starts[tool] ?? 0; at < end; at++) {
      const id = this.#terms[at] ?? 0
      const trust = asked[id] ?? 0
      const rarity = this.#rarities[id] ?? 0
      covered += rarity * trust
      whole += rarity
      // Someone who says only "issues" more likely wants to see them than to delete one.
      if (trust < WEIGHTS.implied / 2) factor *= this.#ifUnasked[id] ?? 1
    }
    // Of two tools that match alike, the one whose name says nothing else is meant.
    return factor * (1 + (WEIGHTS.nameCoverage * covered) / whole)
  }
}
