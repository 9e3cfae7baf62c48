import type { Corpus } from './corpus.ts'
import type { Lexicon } from './lexicon.ts'
import { splitLiterals } from './literals.ts'
import { isChinese } from './text/chinese.ts'
import { Speller, splitCompound } from './text/spelling.ts'
import { termsOf } from './text/terms.ts'
import { PARTICLES, STOP_WORDS, WEAK_WORDS } from './text/word-lists.ts'
import { WEIGHTS } from './weights.ts'

/** One word or phrase of a query. */
export interface Part {
  term: string
  weight: number
  /** A word of every field, such as "send" or "list". */
  isGeneral: boolean
  /** The term itself and all that may stand in for it, each with its trust, up to 1. */
  readings: Map<string, number>
}

const MAX_PARTS = 48
const MAX_GUESSES = 4
const PARTICLE_REACH = 5

/** Reads a query as weighted parts, each with every term that a tool might use for it. */
export class QueryReader {
  readonly #corpus: Corpus
  readonly #lexicon: Lexicon
  #speller: Speller | undefined

  constructor(corpus: Corpus, lexicon: Lexicon) {
    this.#corpus = corpus
    this.#lexicon = lexicon
  }

  read(query: string): Part[] {
    const { request, values } = splitLiterals(query)
    const weights = new Map<string, number>()
    const add = (term: string, weight: number): void => {
      weights.set(term, Math.max(weights.get(term) ?? 0, weight * this.#importance(term)))
    }
    const terms = termsOf(request, this.#lexicon).flatMap((term) => this.#separate(term))
    let phraseEnd = 0
    terms.forEach((term, at) => {
      const phrase = this.#lexicon.phraseAt(terms, at)
      if (phrase !== undefined) phraseEnd = Math.max(phraseEnd, at + phrase.split(' ').length)
      const whole = phrase ?? this.#separatedVerb(terms, at) ?? this.#joined(term, terms[at + 1])
      if (whole !== undefined) add(whole, 1)
      if (!STOP_WORDS.has(term)) add(term, at < phraseEnd ? WEIGHTS.insidePhrase : 1)
      else if (at >= phraseEnd && this.#lexicon.has(term)) add(term, WEIGHTS.stopWord)
    })
    for (const term of termsOf(values, this.#lexicon)) if (!STOP_WORDS.has(term)) add(term, WEIGHTS.literal)
    const parts = [...weights]
      .sort(([, a], [, b]) => b - a)
      .slice(0, MAX_PARTS)
      .map(([term, weight]) => ({
        term,
        weight,
        isGeneral: this.#lexicon.isGeneral(term),
        readings: this.#readings(term),
      }))
    return this.#isNonsense(parts) ? [] : parts
  }

  /** It has words, and none means anything here. The 7 of "qzx7" must not find tools by itself. */
  #isNonsense(parts: readonly Part[]): boolean {
    const words = parts.filter(({ term }) => !/^(?:\d+|[a-z])$/.test(term))
    return (
      words.length > 0 && words.every(({ term, readings }) => readings.size === 1 && !this.#isKnown(term))
    )
  }

  #importance(term: string): number {
    if (WEAK_WORDS.has(term) || /^\d+$/.test(term) || term.length === 1) return WEIGHTS.weakWord
    return this.#lexicon.has(term) ? 1 : WEIGHTS.unlisted
  }

  #isKnown(term: string): boolean {
    return this.#corpus.has(term) || this.#lexicon.has(term)
  }

  /** `listfiles` as two words. */
  #separate(term: string): string[] {
    if (this.#isKnown(term) || STOP_WORDS.has(term)) return [term]
    return [term, ...splitCompound(term, (part) => this.#corpus.has(part) && this.#lexicon.has(part))]
  }

  /** `web hook` as one word. */
  #joined(term: string, next: string | undefined): string | undefined {
    if (next === undefined || STOP_WORDS.has(term) || STOP_WORDS.has(next)) return undefined
    return this.#corpus.has(term + next) ? term + next : undefined
  }

  #separatedVerb(terms: readonly string[], at: number): string | undefined {
    const particle = terms.slice(at + 2, at + PARTICLE_REACH).find((term) => PARTICLES.has(term))
    // Far from a verb, "in" and "on" are nearly always prepositions.
    if (particle === undefined || particle === 'in' || particle === 'on') return undefined
    const phrase = `${terms[at]} ${particle}`
    return this.#lexicon.has(phrase) ? phrase : undefined
  }

  #readings(term: string): Map<string, number> {
    const readings = this.#lexicon.alternatives(term).set(term, 1)
    if (this.#isKnown(term) || isChinese(term)) return readings
    this.#speller ??= new Speller(this.#corpus.terms())
    const toolCount = (other: string): number => this.#corpus.posting(other)?.tools.length ?? 0
    const guess = (terms: string[], trust: number): void => {
      // The commonest words are the likeliest to be meant.
      const commonest = terms.sort().sort((a, b) => toolCount(b) - toolCount(a))
      for (const other of commonest.slice(0, MAX_GUESSES)) readings.set(other, trust)
    }
    guess(this.#speller.completions(term), WEIGHTS.prefix)
    guess(this.#speller.corrections(term), WEIGHTS.misspelt)
    return readings
  }
}
