import { openingOf } from './fields.ts'
import type { Entry } from './indexer.ts'
import type { Lexicon } from './lexicon.ts'
import type { Part } from './query.ts'
import { termsOf } from './text/terms.ts'
import { STOP_WORDS } from './text/word-lists.ts'

/** The terms on each side of a "to" or a "from". */
interface Move {
  source: string[]
  target: string[]
}

const FORWARD = new Set(['to', 'into', '2', '到', '为', '成', '转', '转为', '转成'])
const BACKWARD = 'from'
const JOINING = new Set(['and', 'or', '和', '或'])
const SIDE_LENGTH = 3
const MAX_LENGTH = 300

/** The same tools contend for each step of a request. */
const offered = new WeakMap<Entry, Move[]>()

/** Tells "PDF to Word" from "Word to PDF", which have the same words. */
export class Direction {
  readonly #lexicon: Lexicon
  readonly #parts: readonly Part[]
  readonly #asked: Move[]

  constructor(query: string, parts: readonly Part[], lexicon: Lexicon) {
    this.#lexicon = lexicon
    this.#parts = parts
    this.#asked = this.#movesIn(query)
  }

  get isAsked(): boolean {
    return this.#asked.length > 0
  }

  /** From 0 to 1: how surely the tool goes the other way, and not also the way that is asked for. */
  reversal(entry: Entry): number {
    const { tool } = entry
    const moves = offered.get(entry) ?? [tool.name, openingOf(tool)].flatMap((text) => this.#movesIn(text))
    offered.set(entry, moves)
    let along = 0
    let against = 0
    for (const { source, target } of moves) {
      along = Math.max(along, this.#fit(source, target))
      against = Math.max(against, this.#fit(target, source))
    }
    return Math.max(0, against - along)
  }

  #fit(source: string[], target: string[]): number {
    const fits = this.#asked.map((asked) =>
      Math.min(this.#likeness(asked.source, source), this.#likeness(asked.target, target)),
    )
    return Math.max(...fits)
  }

  #likeness(asked: string[], others: string[]): number {
    let best = 0
    for (const { term, readings } of this.#parts) {
      if (asked.includes(term)) for (const other of others) best = Math.max(best, readings.get(other) ?? 0)
    }
    return best
  }

  #movesIn(text: string): Move[] {
    const terms = termsOf(text.slice(0, MAX_LENGTH).replace(/->|→/g, ' to '), this.#lexicon)
    return terms.flatMap((mark, at) => {
      if (!isMark(mark)) return []
      const before = sideOf(terms.slice(0, at).reverse())
      const after = sideOf(terms.slice(at + 1))
      return mark === BACKWARD ? { source: after, target: before } : { source: before, target: after }
    })
  }
}

function isMark(term: string): boolean {
  return FORWARD.has(term) || term === BACKWARD
}

/** The terms next to a mark, as far as the first stop word that does not join a list. */
function sideOf(terms: readonly string[]): string[] {
  const nearest = terms.filter((term) => !JOINING.has(term)).slice(0, SIDE_LENGTH)
  const end = nearest.findIndex((term) => STOP_WORDS.has(term) || isMark(term))
  return end < 0 ? nearest : nearest.slice(0, end)
}
