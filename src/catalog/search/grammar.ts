import { Direction } from './direction.ts'
import type { Entry } from './indexer.ts'
import type { Lexicon } from './lexicon.ts'
import type { Part } from './query.ts'
import { wordsOf } from './text/terms.ts'
import { WEIGHTS } from './weights.ts'

/** A factor for what stems in no order cannot tell: direction and number. It reads the tool's text again. */
export function grammarOf(query: string, parts: readonly Part[], lexicon: Lexicon): (entry: Entry) => number {
  const direction = new Direction(query, parts, lexicon)
  const said = new Set(wordsOf(query))
  // "Issues" asks for `list_issues`, and "issue" for `get_issue`.
  const isOtherNumber = (word: string): boolean =>
    !said.has(word) && (said.has(`${word}s`) || said.has(word.replace(/s$/, '')))
  return (entry) =>
    WEIGHTS.reversed ** direction.reversal(entry) *
    (wordsOf(entry.tool.name.slice(0, 200)).some(isOtherNumber) ? WEIGHTS.otherNumber : 1)
}
