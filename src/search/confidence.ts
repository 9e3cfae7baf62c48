import type { Corpus } from './corpus.ts'
import type { Part } from './query.ts'

/** A long request has many words that no tool repeats, so what is demanded grows slower than its length. */
const LENGTH_DISCOUNT = 0.6
/** Matching "send" does not answer "send a fax". */
const GENERAL_WORD = 0.4
const ENOUGH = 0.35

/** Whether a tool accounts for enough of the query to be called a good hit. */
export function explainsQuery(corpus: Corpus, tool: number, parts: readonly Part[]): boolean {
  let asked = 0
  let explained = 0
  for (const part of parts) {
    const weight = part.weight * (part.isGeneral ? GENERAL_WORD : 1)
    let best = 0
    for (const [term, trust] of part.readings) {
      const posting = corpus.posting(term)
      const impact = posting?.impacts[posting.tools.indexOf(tool)] ?? 0
      best = Math.max(best, trust ** 1.5 * impact)
    }
    asked += weight
    explained += weight * best
  }
  return explained > ENOUGH * Math.min(asked, asked ** LENGTH_DISCOUNT)
}
