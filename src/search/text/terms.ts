import { isChinese, segment } from './chinese.ts'
import { stemOf } from './stem.ts'
import { FILLERS } from './word-lists.ts'

/** Says which words the vocabulary has. */
interface KnownWords {
  has(term: string): boolean
}

const ASCII_WORD = /[A-Za-z0-9]+/g
const ANY_WORD = /[\u3041-\u30fa\u30fc-\u9fff]+|(?:(?![\u3040-\u9fff])[\p{L}\p{N}\p{M}])+/gu
const CAMEL_PART = /[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g
const MAX_WORD_LENGTH = 64

/** English stems and Chinese words, in order. Stop words are kept, since phrases contain them. */
export function termsOf(text: string, known: KnownWords): string[] {
  return splitWords(text).flatMap((word) => termsOfWord(word, known))
}

/** A run of Chinese counts as one word here. */
export function splitWords(text: string): string[] {
  const isAscii = !/[\u0080-\uffff]/.test(text)
  return (isAscii ? text.match(ASCII_WORD) : text.normalize('NFKC').match(ANY_WORD)) ?? []
}

export function termsOfWord(word: string, known: KnownWords): string[] {
  if (isChinese(word)) return segment(word, (part) => known.has(part))
  if (word.length > MAX_WORD_LENGTH) return []
  const terms: string[] = []
  for (const part of partsOfWord(word, known)) {
    const term = stemOf(part.toLowerCase())
    if (term !== '' && !FILLERS.has(term)) terms.push(term)
  }
  return terms
}

/** GitHub and k8s are words; getFile and list2 are two each. */
function partsOfWord(word: string, known: KnownWords): string[] {
  if (/^[A-Z]?[a-z]+$/.test(word)) return [word]
  const plain = word.normalize('NFD').replace(/[\u0300-\u036f]/g, '')
  const isOneWord = !/^[A-Za-z0-9]+$/.test(plain) || known.has(stemOf(plain.toLowerCase()))
  return isOneWord ? [plain] : (plain.match(CAMEL_PART) ?? [])
}
