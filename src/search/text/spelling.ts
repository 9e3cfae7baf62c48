import { distance } from 'fastest-levenshtein'
import { stemOf } from './stem.ts'

const SHORTEST_PART = 3

/** The two known terms that `term` runs together, or none. */
export function splitCompound(term: string, isKnown: (term: string) => boolean): string[] {
  if (!/^[a-z]{7,30}$/.test(term)) return []
  for (let at = term.length - SHORTEST_PART; at >= SHORTEST_PART; at--) {
    const first = stemOf(term.slice(0, at))
    if (!isKnown(first)) continue
    const second = [term.slice(at), stemOf(term.slice(at)), `${term.slice(at)}e`].find(isKnown)
    if (second !== undefined) return [first, second]
  }
  return []
}

/** One slip apart: a letter wrong, missing, extra or swapped with the next. Long words may have two. */
export function isMisspelling(typed: string, word: string, allowed = typed.length >= 9 ? 2 : 1): boolean {
  if (Math.abs(typed.length - word.length) > allowed) return false
  const edits = distance(typed, word)
  return edits <= allowed || (edits === 2 && isSwap(typed, word))
}

function isSwap(typed: string, word: string): boolean {
  let at = 0
  while (at < typed.length && typed[at] === word[at]) at++
  return `${typed.slice(0, at)}${typed[at + 1]}${typed[at]}${typed.slice(at + 2)}` === word
}

/** Finds the English terms that resemble one that nobody knows. */
export class Speller {
  /** People rarely get the first letter wrong, and trusting it cuts the work to a twentieth. */
  readonly #byInitial = new Map<string, string[]>()

  constructor(terms: Iterable<string>) {
    for (const term of terms) {
      if (!/^[a-z]{4,30}$/.test(term)) continue
      const known = this.#byInitial.get(term.charAt(0))
      if (known) known.push(term)
      else this.#byInitial.set(term.charAt(0), [term])
    }
  }

  corrections(typed: string): string[] {
    if (typed.length < 4) return []
    // A slip in the ending stops the stemmer, so the typed word may still have one.
    const bare = typed.length >= 7 ? typed.replace(/(?:e|ion|ing|ate|y|s)$/, '') : typed
    return this.#neighbours(typed).filter(
      (term) => isMisspelling(typed, term) || (bare !== typed && isMisspelling(bare, term)),
    )
  }

  /** Terms that `typed` shortens or extends: `kuber` and `kubernet`. */
  completions(typed: string): string[] {
    if (typed.length < 4) return []
    return this.#neighbours(typed).filter(
      (term) => term.startsWith(typed) || (term.length >= 5 && typed.startsWith(term)),
    )
  }

  #neighbours(typed: string): string[] {
    return this.#byInitial.get(typed.charAt(0)) ?? []
  }
}
