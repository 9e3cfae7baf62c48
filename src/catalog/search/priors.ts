import type { Corpus } from './corpus.ts'
import { stemOf } from './text/stem.ts'
import { WEIGHTS } from './weights.ts'

const CHANGING_VERBS =
  'add cancel close create edit insert modify move patch rename replace set stop update upload write'
const DESTROYING_VERBS = 'clear delete drop kill remove reset uninstall'
/** Keeps a one-word name from counting as fully covered too easily. */
const SHORT_NAME_DOUBT = 2
/** Said of the tool itself, not of what it lists: "Deprecated: use x", but not "Lists deprecated APIs". */
const DEPRECATED = /(?:^\W*|[.[(]\s*|\b(?:tool|this) is )deprecated\b/i

interface NameTerm {
  id: number
  /** Of the name's meaning, by rarity. */
  share: number
  /** The factor for a verb that the query does not ask for. */
  ifUnasked: number
}

/** What speaks for or against a tool, apart from how many words it shares with the query. */
export class Priors {
  readonly #names: NameTerm[][]
  readonly #deprecated: boolean[]

  constructor(corpus: Corpus) {
    const weigh = (words: string, factor: number) =>
      words.split(' ').map((verb) => [corpus.postings.get(stemOf(verb)), factor] as const)
    const verbs = new Map([
      ...weigh(CHANGING_VERBS, WEIGHTS.unaskedChange),
      ...weigh(DESTROYING_VERBS, WEIGHTS.unaskedDestruction),
    ])
    this.#names = corpus.entries.map(({ name }) => {
      const total = name.reduce((sum, { tools }) => sum + corpus.rarity(tools.length), SHORT_NAME_DOUBT)
      return name.map((posting) => ({
        id: posting.id,
        share: corpus.rarity(posting.tools.length) / total,
        ifUnasked: verbs.get(posting) ?? 1,
      }))
    })
    this.#deprecated = corpus.entries.map(
      ({ tool }) => typeof tool.description === 'string' && DEPRECATED.test(tool.description.slice(0, 300)),
    )
  }

  /** A factor for the tool's score, given how surely the query asks for each term. */
  factor(tool: number, asked: Float32Array): number {
    let factor = this.#deprecated[tool] ? WEIGHTS.deprecated : 1
    let covered = 0
    for (const { id, share, ifUnasked } of this.#names[tool] ?? []) {
      const trust = asked[id] ?? 0
      covered += share * trust
      // Someone who says only "issues" more likely wants to see them than to delete one.
      if (trust < WEIGHTS.implied / 2) factor *= ifUnasked
    }
    // Of two tools that match alike, the one whose name says nothing else is meant.
    return factor * (1 + WEIGHTS.nameCoverage * covered)
  }
}
