import type { CompiledVocabulary, PackedTable } from '../lexicon.ts'
import { isChinese } from '../text/chinese.ts'
import { stemOf } from '../text/stem.ts'
import { FILLERS } from '../text/word-lists.ts'

/** Stems and indexes the lines of a vocabulary. */
export function compileVocabulary(files: readonly string[]): CompiledVocabulary {
  const senses: string[] = []
  const topics: number[] = []
  const uses = new Map<string, Set<string>>()
  let topicCount = 0
  for (const file of files) {
    let topic = -1
    for (const line of file.split(/\r?\n/).filter((line) => line !== '')) {
      if (line.startsWith('#')) {
        topic = topicCount++
        continue
      }
      const [meaning = '', related = ''] = line.split(' > ')
      const [synonyms = [], wordings = []] = meaning.split(' < ').map(parseTerms)
      for (const term of [...synonyms, ...wordings])
        add(uses, term, String(synonyms.includes(term) ? senses.length : ~senses.length))
      senses.push([synonyms, wordings, parseTerms(related)].join(';'))
      topics.push(topic)
    }
  }
  return { senses, topics, topicCount, uses: pack(uses), continuations: pack(continuationsOf(uses.keys())) }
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

function continuationsOf(terms: Iterable<string>): Map<string, Set<string>> {
  const continuations = new Map<string, Set<string>>()
  for (const term of terms) {
    let [opening = '', ...rest] = term.split(' ')
    for (const word of rest) {
      add(continuations, opening, word)
      opening += ` ${word}`
    }
  }
  return continuations
}

function add(sets: Map<string, Set<string>>, key: string, member: string): void {
  sets.set(key, (sets.get(key) ?? new Set<string>()).add(member))
}

function pack(sets: Map<string, Set<string>>): PackedTable {
  return { keys: [...sets.keys()].join(';'), lists: [...sets.values()].map((set) => [...set]).join(';') }
}
