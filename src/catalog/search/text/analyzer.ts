import type { Lexicon } from '../lexicon.ts'
import { isChinese, segment } from './chinese.ts'
import { stemOf } from './stem.ts'
import { FILLERS } from './word-lists.ts'

const ASCII_WORD = /[A-Za-z0-9]+/g
const ANY_WORD = /[\u3040-\u30fa\u30fc-\u9fff]+|(?:(?![\u3040-\u9fff])[\p{L}\p{N}\p{M}])+/gu
const CAMEL_PART = /[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g
const MAX_WORD_LENGTH = 64
const MAX_CACHED_WORDS = 100_000

/** Turns text into terms: English stems and Chinese words. Catalogs and queries go through the same steps. */
export class Analyzer {
  readonly #lexicon: Lexicon
  readonly #cache = new Map<string, readonly string[]>()

  constructor(lexicon: Lexicon) {
    this.#lexicon = lexicon
  }

  /** In the order of the text. Stop words are kept, since phrases contain them. */
  terms(text: string): string[] {
    const terms: string[] = []
    for (const word of splitWords(text)) {
      for (const term of this.#cache.get(word) ?? this.#analyze(word)) terms.push(term)
    }
    return terms
  }

  #analyze(word: string): readonly string[] {
    const terms = this.#termsOfWord(word).filter((term) => !FILLERS.has(term))
    if (this.#cache.size >= MAX_CACHED_WORDS) this.#cache.clear()
    this.#cache.set(word, terms)
    return terms
  }

  #termsOfWord(word: string): string[] {
    if (isChinese(word)) return segment(word, (part) => this.#lexicon.has(part))
    if (word.length > MAX_WORD_LENGTH) return []
    const plain = word.normalize('NFD').replace(/[\u0300-\u036f]/g, '')
    const whole = stemOf(plain.toLowerCase())
    // GitHub and k8s are words; getFile and list2 are two each.
    if (this.#lexicon.has(whole) || !/^[A-Za-z0-9]+$/.test(plain)) return [whole]
    return (plain.match(CAMEL_PART) ?? []).map((part) => stemOf(part.toLowerCase()))
  }
}

function splitWords(text: string): string[] {
  const isAscii = !/[\u0080-\uffff]/.test(text)
  return (isAscii ? text.match(ASCII_WORD) : text.normalize('NFKC').match(ANY_WORD)) ?? []
}
