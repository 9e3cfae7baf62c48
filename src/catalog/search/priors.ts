import type { Corpus } from './corpus.ts'
import { stemOf } from './text/stem.ts'
import { WEIGHTS } from './weights.ts'

const CHANGING_VERBS = `add cancel clear close create delete drop edit insert kill modify move patch remove rename
  replace reset set stop uninstall update upload write`
/** Keeps a one-word name from counting as fully covered too easily. */
const SHORT_NAME_DOUBT = 2
/** Said of the tool itself, not of what it lists: "Deprecated: use x", but not "Lists deprecated APIs". */
const DEPRECATED = /(?:^\W*|[.[(]\s*|\b(?:tool|this) is )deprecated\b/i

interface NameTerm {
  id: number
  /** Of the name's meaning, by rarity. */
  share: number
  isChangingVerb: boolean
}

/** What speaks for or against a tool, apart from how many words it shares with the query. */
export class Priors {
  readonly #names: NameTerm[][]
  readonly #deprecated: boolean[]

  constructor(corpus: Corpus) {
    const verbs = new Set(CHANGING_VERBS.split(/\s+/).map((verb) => corpus.postings.get(stemOf(verb))))
    this.#names = corpus.entries.map(({ name }) => {
      const total = name.reduce((sum, { tools }) => sum + corpus.rarity(tools.length), SHORT_NAME_DOUBT)
      return name.map((posting) => ({
        id: posting.id,
        share: corpus.rarity(posting.tools.length) / total,
        isChangingVerb: verbs.has(posting),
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
    for (const { id, share, isChangingVerb } of this.#names[tool] ?? []) {
      const trust = asked[id] ?? 0
      covered += share * trust
      // Someone who says only "issues" more likely wants to see them than to delete one.
      if (isChangingVerb && trust < WEIGHTS.implied / 2) factor *= WEIGHTS.unaskedChange
    }
    // Of two tools that match alike, the one whose name says nothing else is meant.
    return factor * (1 + WEIGHTS.nameCoverage * covered)
  }
}
