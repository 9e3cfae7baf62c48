import type { Lexicon } from './lexicon.ts'
import { splitCompound } from './text/spelling.ts'
import { stemOf } from './text/stem.ts'
import { splitWords, termsOfWord } from './text/terms.ts'
import { STOP_WORDS } from './text/word-lists.ts'

const BRAND = /^[A-Z][A-Za-z]+$/

/** All that indexing needs to know about a term, so that each word of a catalog costs one look-up. */
interface Token {
  term: string
  id: number
  isStopWord: boolean
  continuations: ReadonlySet<string> | undefined
  /** What else it stands for in a name. Found when it is first seen in one. */
  inName: number[] | undefined
}

/** Numbers the terms of catalogs, and turns their text into the numbers of its words and phrases. */
export class Dictionary {
  /** By id. */
  readonly terms: string[] = []
  readonly #lexicon: Lexicon
  readonly #tokens = new Map<string, Token>()
  readonly #tokensByWord = new Map<string, Token[]>()

  constructor(lexicon: Lexicon) {
    this.#lexicon = lexicon
  }

  idOf(term: string): number | undefined {
    return this.#tokens.get(term)?.id
  }

  ofText(text: string): number[] {
    return this.#withPhrases(this.#tokenize(text))
  }

  ofName(name: string): number[] {
    const tokens = this.#tokenize(name)
    const ids = this.#withPhrases(tokens)
    for (const token of tokens) {
      token.inName ??= this.#inName(token)
      for (const id of token.inName) ids.push(id)
    }
    return ids
  }

  /** Names run words together, as in `webfetch`, and mean their stop words, as in `like_post`. */
  #inName({ term, id, isStopWord }: Token): number[] {
    if (this.#lexicon.has(term)) return isStopWord ? [id] : []
    return splitCompound(term, (part) => this.#lexicon.has(part)).map((part) => this.#token(part).id)
  }

  #tokenize(text: string): Token[] {
    const tokens: Token[] = []
    const words = splitWords(text)
    // Plain loops, here and below: a first search runs them before they are optimized, when iterators are slow.
    for (let at = 0; at < words.length; at++) {
      const word = words[at] as string
      const known = this.#tokensByWord.get(word) ?? this.#learn(word)
      for (let part = 0; part < known.length; part++) tokens.push(known[part] as Token)
    }
    return tokens
  }

  #learn(word: string): Token[] {
    const tokens: Token[] = []
    for (const term of termsOfWord(word, this.#lexicon)) tokens.push(this.#token(term))
    // People type HubSpot as hubspot.
    if (tokens.length > 1 && BRAND.test(word)) tokens.push(this.#token(stemOf(word.toLowerCase())))
    this.#tokensByWord.set(word, tokens)
    return tokens
  }

  #withPhrases(tokens: readonly Token[]): number[] {
    const ids: number[] = []
    let terms: string[] | undefined
    for (let at = 0; at < tokens.length; at++) {
      const { id, isStopWord, continuations } = tokens[at] as Token
      if (!isStopWord) ids.push(id)
      if (at + 1 === tokens.length || !continuations?.has((tokens[at + 1] as Token).term)) continue
      terms ??= tokens.map(({ term }) => term)
      const phrase = this.#lexicon.phraseAt(terms, at)
      if (phrase !== undefined) ids.push(this.#token(phrase).id)
    }
    return ids
  }

  #token(term: string): Token {
    let token = this.#tokens.get(term)
    if (!token) {
      const id = this.terms.push(term) - 1
      const continuations = this.#lexicon.continuations(term)
      token = { term, id, isStopWord: STOP_WORDS.has(term), continuations, inName: undefined }
      this.#tokens.set(term, token)
    }
    return token
  }
}
