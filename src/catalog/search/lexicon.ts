import { isChinese } from './text/chinese.ts'
import { stemOf } from './text/stem.ts'
import { FILLERS } from './text/word-lists.ts'
import { WEIGHTS } from './weights.ts'

/** One line of the vocabulary. A phrase is one term, with spaces between its stems. */
interface Sense {
  synonyms: string[]
  wordings: string[]
  related: string[]
  topic: number | undefined
}

/** The vocabulary in a form for look-up: what a term may mean, and which topics it belongs to. */
export class Lexicon {
  topicCount = 0
  readonly #senses = new Map<string, Sense[]>()
  /** For every beginning of a phrase, the words that can come next. */
  readonly #continuations = new Map<string, Set<string>>()

  constructor(files: readonly string[]) {
    for (const file of files) {
      let topic: number | undefined
      for (const line of file.split('\n')) {
        if (line.startsWith('#')) topic = this.topicCount++
        else if (line !== '') this.#add(parseSense(line, topic))
      }
    }
  }

  has(term: string): boolean {
    return this.#senses.has(term)
  }

  /** Known, and in no topic. */
  isGeneral(term: string): boolean {
    return this.#senses.get(term)?.every(({ topic }) => topic === undefined) ?? false
  }

  continuations(opening: string): ReadonlySet<string> | undefined {
    return this.#continuations.get(opening)
  }

  /** The longest known phrase that starts at `terms[start]`. */
  phraseAt(terms: readonly string[], start: number): string | undefined {
    let text = terms[start] ?? ''
    let phrase: string | undefined
    for (let at = start + 1; this.continuations(text)?.has(terms[at] ?? ''); at++) {
      text += ` ${terms[at]}`
      if (this.#senses.has(text)) phrase = text
    }
    return phrase
  }

  /** Other terms that a tool might use for `term`, each with how far it can be trusted, below 1. */
  alternatives(term: string): Map<string, number> {
    const found = new Map<string, number>()
    const offer = (others: readonly string[], weight: number): void => {
      for (const other of others) if (weight > (found.get(other) ?? 0)) found.set(other, weight)
    }
    const senses = this.#senses.get(term) ?? []
    // The more senses a wording has, the less sure is each.
    const certainty = senses.length ** -WEIGHTS.ambiguity
    for (const { synonyms, wordings, related } of senses) {
      const isSynonym = synonyms.includes(term)
      const weight = certainty * (isSynonym ? WEIGHTS.synonym : WEIGHTS.implied)
      offer(synonyms, weight)
      offer(
        synonyms.filter((other) => isChinese(other) !== isChinese(term)),
        weight * WEIGHTS.translation,
      )
      offer(wordings, certainty * (isSynonym ? WEIGHTS.narrower : WEIGHTS.sibling))
      offer(related, weight * WEIGHTS.related)
    }
    found.delete(term)
    return found
  }

  /** The topics of a term, each with its share of the term's senses. */
  topics(term: string): [topic: number, share: number][] {
    const senses = this.#senses.get(term) ?? []
    const strength = (sense: Sense): number => (sense.synonyms.includes(term) ? 2 : 1)
    const total = senses.reduce((sum, sense) => sum + strength(sense), 0)
    return senses.flatMap((sense) =>
      sense.topic === undefined ? [] : [[sense.topic, strength(sense) / total]],
    )
  }

  #add(sense: Sense): void {
    for (const term of new Set([...sense.synonyms, ...sense.wordings])) {
      const senses = this.#senses.get(term)
      if (senses) senses.push(sense)
      else this.#senses.set(term, [sense])
      if (!term.includes(' ')) continue
      let [opening = '', ...rest] = term.split(' ')
      for (const word of rest) {
        this.#continuations.set(opening, (this.#continuations.get(opening) ?? new Set<string>()).add(word))
        opening += ` ${word}`
      }
    }
  }
}

function parseSense(line: string, topic: number | undefined): Sense {
  const [meaning = '', related = ''] = line.split(' > ')
  const [synonyms = '', wordings = ''] = meaning.split(' < ')
  return {
    synonyms: parseTerms(synonyms),
    wordings: parseTerms(wordings),
    related: parseTerms(related),
    topic,
  }
}

function parseTerms(list: string): string[] {
  const terms: string[] = []
  for (const entry of list.split(', ')) {
    const words = entry.split(' ')
    // Text splits where Latin letters end, so k线 is a phrase.
    if (isChinese(entry)) terms.push(...words.map((word) => word.replace(/^[a-z]+/, '$& ')))
    else {
      const stems = words.map(stemOf).filter((stem) => !FILLERS.has(stem))
      // A phrase that shrinks to one word, such as "call it", would claim that word.
      if (entry !== '' && (stems.length > 1 || words.length === 1)) terms.push(stems.join(' '))
    }
  }
  return terms
}
