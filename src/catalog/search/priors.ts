import type { Corpus, Entry } from './corpus.ts'
import { stemOf } from './text/stem.ts'
import { WEIGHTS } from './weights.ts'

const CHANGING_VERBS = `add cancel clear close create delete drop edit insert kill modify move patch remove rename
  replace reset set stop uninstall update upload write`
/** Keeps a one-word name from counting as fully covered too easily. */
const SHORT_NAME_DOUBT = 2
const DEPRECATED = /^.{0,200}\b(?:deprecated|obsolete)\b[\s*]*(?:[:.,;)\]-]|use\b|in favou?r)/is

/** What speaks for or against a tool, apart from how many words it shares with the query. */
export class Priors {
  readonly #corpus: Corpus
  readonly #changingVerbs = new Set<number>()
  readonly #deprecated: boolean[]

  constructor(corpus: Corpus) {
    this.#corpus = corpus
    for (const verb of CHANGING_VERBS.split(/\s+/)) {
      const posting = corpus.postings.get(stemOf(verb))
      if (posting) this.#changingVerbs.add(posting.id)
    }
    this.#deprecated = corpus.entries.map(({ tool }) => DEPRECATED.test(tool.description ?? ''))
  }

  /** A factor for the tool's score, given how surely the query asks for each term. */
  factor(tool: number, asked: ReadonlyMap<number, number>): number {
    let factor = this.#deprecated[tool] ? WEIGHTS.deprecated : 1
    let total = 0
    let covered = 0
    for (const { id, tools } of (this.#corpus.entries[tool] as Entry).name) {
      const trust = asked.get(id) ?? 0
      const rarity = this.#corpus.rarity(tools.length)
      total += rarity
      covered += rarity * trust
      // Someone who says only "issues" more likely wants to see them than to delete one.
      if (trust < WEIGHTS.narrower && this.#changingVerbs.has(id)) factor *= WEIGHTS.unaskedChange
    }
    // Of two tools that match alike, the one whose name says nothing else is meant.
    return factor * (1 + (WEIGHTS.nameCoverage * covered) / (total + SHORT_NAME_DOUBT))
  }
}
