import type { Corpus } from './corpus.ts'
import type { Entry } from './indexer.ts'
import { stemOf } from './text/stem.ts'
import { WEIGHTS } from './weights.ts'

const CHANGING_VERBS =
  'add cancel close create edit insert modify move patch rename replace set stop update upload write'
const DESTROYING_VERBS = 'clear delete drop kill remove reset uninstall'
/** Keeps a one-word name from counting as fully covered too easily. */
const SHORT_NAME_DOUBT = 2

/** What speaks for or against a tool, apart from how many words it shares with the query. */
export class Priors {
  /** By term id. */
  readonly #rarities: Float32Array
  /** By term id, the factor for a name that has it when the query does not ask for it. */
  readonly #ifUnasked: Float32Array

  constructor(corpus: Corpus) {
    this.#rarities = new Float32Array(corpus.termCount).map((_, id) => corpus.rarity(corpus.toolCount(id)))
    this.#ifUnasked = new Float32Array(corpus.termCount).fill(1)
    for (const [verbs, factor] of [
      [CHANGING_VERBS, WEIGHTS.unaskedChange],
      [DESTROYING_VERBS, WEIGHTS.unaskedDestruction],
    ] as const) {
      for (const { id } of verbs.split(' ').flatMap((verb) => corpus.posting(stemOf(verb)) ?? []))
        this.#ifUnasked[id] = factor
    }
  }

  /** A factor for the tool's score, given how surely the query asks for each term. */
  factor({ name, isDeprecated }: Entry, asked: Float32Array): number {
    let factor = isDeprecated ? WEIGHTS.deprecated : 1
    let covered = 0
    let whole = SHORT_NAME_DOUBT
    for (const id of name) {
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
