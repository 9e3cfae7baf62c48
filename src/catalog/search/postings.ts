import type { Lexicon } from './lexicon.ts'
import { splitCompound } from './text/spelling.ts'
import { splitWords, termsOfWord } from './text/terms.ts'
import { STOP_WORDS } from './text/word-lists.ts'

/** The tools that contain one term. */
export interface Posting {
  id: number
  /** Positions in `Corpus.entries`, ascending. */
  tools: number[]
  /** For each of `tools`, the count of the term, weighted by field. */
  counts: number[]
}

/** All that indexing needs to know about a term, so that each word of a catalog costs one look-up. */
interface Token {
  term: string
  /** None for a stop word. */
  posting: Posting | undefined
  continuations: ReadonlySet<string> | undefined
}

/** Turns a catalog's text into the postings of its words and phrases. */
export class PostingTable {
  readonly byTerm = new Map<string, Posting>()
  readonly #lexicon: Lexicon
  readonly #tokensByWord = new Map<string, Token[]>()

  constructor(lexicon: Lexicon) {
    this.#lexicon = lexicon
  }

  ofText(text: string): Posting[] {
    return this.#withPhrases(this.#tokenize(text))
  }

  ofName(name: string): Posting[] {
    const tokens = this.#tokenize(name)
    const postings = this.#withPhrases(tokens)
    const isKnown = (term: string): boolean => this.#lexicon.has(term)
    for (const { term, posting } of tokens) {
      // Names run words together, as in `webfetch`, and mean their stop words, as in `like_post`.
      if (!isKnown(term)) postings.push(...splitCompound(term, isKnown).map((part) => this.#posting(part)))
      else if (!posting) postings.push(this.#posting(term))
    }
    return postings
  }

  #tokenize(text: string): Token[] {
    const tokens: Token[] = []
    for (const word of splitWords(text)) {
      for (const token of this.#tokensByWord.get(word) ?? this.#learn(word)) tokens.push(token)
    }
    return tokens
  }

  #learn(word: string): Token[] {
    const tokens = termsOfWord(word, this.#lexicon).map((term) => ({
      term,
      posting: STOP_WORDS.has(term) ? undefined : this.#posting(term),
      continuations: this.#lexicon.continuations(term),
    }))
    this.#tokensByWord.set(word, tokens)
    return tokens
  }

  #withPhrases(tokens: readonly Token[]): Posting[] {
    const postings: Posting[] = []
    let terms: string[] | undefined
    for (let at = 0; at < tokens.length; at++) {
      const { posting, continuations } = tokens[at] as Token
      if (posting) postings.push(posting)
      if (!continuations?.has(tokens[at + 1]?.term ?? '')) continue
      terms ??= tokens.map(({ term }) => term)
      const phrase = this.#lexicon.phraseAt(terms, at)
      if (phrase !== undefined) postings.push(this.#posting(phrase))
    }
    return postings
  }

  #posting(term: string): Posting {
    let posting = this.byTerm.get(term)
    if (!posting) {
      posting = { id: this.byTerm.size, tools: [], counts: [] }
      this.byTerm.set(term, posting)
    }
    return posting
  }
}
