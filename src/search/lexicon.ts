import { isChinese } from './text/chinese.ts'
import { WEIGHTS } from './weights.ts'

/**
 * A vocabulary as a few long strings, which load far faster than thousands of objects. Commas separate the
 * members of a list, and semicolons the lists. A phrase is one term, with spaces between its stems.
 */
export interface CompiledVocabulary {
  /** Each has three lists: synonyms, wordings and related terms. */
  senses: string[]
  /** For each of `senses`, its topic or -1. */
  topics: number[]
  topicCount: number
  /** For each term, the positions of its senses: `n` where it is a synonym, and `~n` where it is a wording. */
  uses: PackedTable
  /** For every beginning of a phrase, the words that can come next. */
  continuations: PackedTable
}

export interface PackedTable {
  keys: string
  lists: string
}

interface Use {
  sense: number
  isSynonym: boolean
  topic: number
}

/** The vocabulary in a form for look-up: what a term may mean, and which topics it belongs to. */
export class Lexicon {
  readonly topicCount: number
  readonly #senses: readonly string[]
  readonly #uses: Table<Use[]>
  readonly #continuations: Table<ReadonlySet<string>>

  constructor({ senses, topics, topicCount, uses, continuations }: CompiledVocabulary) {
    this.topicCount = topicCount
    this.#senses = senses
    this.#uses = new Table(uses, (list) =>
      list.map(Number).map((use) => {
        const sense = use < 0 ? ~use : use
        return { sense, isSynonym: use >= 0, topic: topics[sense] ?? -1 }
      }),
    )
    this.#continuations = new Table(continuations, (list) => new Set(list))
  }

  has(term: string): boolean {
    return this.#uses.has(term)
  }

  /** Known, and in no topic. */
  isGeneral(term: string): boolean {
    return this.#uses.get(term)?.every(({ topic }) => topic < 0) ?? false
  }

  continuations(opening: string): ReadonlySet<string> | undefined {
    return this.#continuations.get(opening)
  }

  /** The longest known phrase that starts at `terms[start]`. */
  phraseAt(terms: readonly string[], start: number): string | undefined {
    let text = terms[start] ?? ''
    let phrase: string | undefined
    for (let at = start + 1; at < terms.length && this.continuations(text)?.has(terms[at] ?? ''); at++) {
      text += ` ${terms[at]}`
      if (this.has(text)) phrase = text
    }
    return phrase
  }

  /** Other terms that a tool might use for `term`, each with how far it can be trusted, below 1. */
  alternatives(term: string): Map<string, number> {
    const found = new Map<string, number>()
    const offer = (others: readonly string[], weight: number): void => {
      for (const other of others) if (weight > (found.get(other) ?? 0)) found.set(other, weight)
    }
    const uses = this.#uses.get(term) ?? []
    // The more senses a wording has, the less sure is each.
    const certainty = uses.length ** -WEIGHTS.ambiguity
    for (const { sense, isSynonym } of uses) {
      const [synonyms = [], wordings = [], related = []] = (this.#senses[sense] ?? '').split(';').map(unpack)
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
  topics(term: string): { topic: number; share: number }[] {
    const uses = this.#uses.get(term) ?? []
    const total = uses.reduce((sum, use) => sum + strengthOf(use), 0)
    return uses
      .filter(({ topic }) => topic >= 0)
      .map((use) => ({ topic: use.topic, share: strengthOf(use) / total }))
  }
}

/** Unpacks a list when it is first asked for. */
class Table<Value> {
  readonly #positions = new Map<string, number>()
  readonly #values: (string | Value)[]
  readonly #read: (list: string[]) => Value

  constructor({ keys, lists }: PackedTable, read: (list: string[]) => Value) {
    if (keys !== '') keys.split(';').forEach((key, at) => void this.#positions.set(key, at))
    this.#values = lists.split(';')
    this.#read = read
  }

  has(key: string): boolean {
    return this.#positions.has(key)
  }

  get(key: string): Value | undefined {
    const at = this.#positions.get(key)
    if (at === undefined) return undefined
    const value = this.#values[at]
    if (typeof value === 'string') this.#values[at] = this.#read(unpack(value))
    return this.#values[at] as Value
  }
}

function unpack(list: string): string[] {
  return list === '' ? [] : list.split(',')
}

function strengthOf({ isSynonym }: Use): number {
  return isSynonym ? 2 : 1
}
