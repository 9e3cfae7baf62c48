import { SIMPLIFIED, TRADITIONAL } from './simplified.precomputed.ts'
import { STOP_WORDS } from './word-lists.ts'

const LONGEST_WORD = 6
/** Speech puts these inside a word: 截个图 is 截图. */
const MEASURE_WORD = /^(?:一?[个下张条份]|了)$/
let simplified: Map<string, string> | undefined

/** Kana is included: Japanese has no spaces either, and pairs of characters serve it as well. */
export function isChinese(word: string): boolean {
  const code = word.charCodeAt(0)
  return code >= 0x3040 && code <= 0x9fff
}

/**
 * Cuts a run of characters into known words. What lies between them becomes overlapping pairs, which match
 * unknown words. A long word is followed by the known words inside it.
 */
export function segment(run: string, isKnown: (word: string) => boolean): string[] {
  const pieces = fewestPieces(simplify(run), (word) => isKnown(word) || STOP_WORDS.has(word))
  const words: string[] = []
  pieces.forEach((piece, at) => {
    const before = pieces[at - 1]
    const after = pieces[at + 1]
    if (before && after && MEASURE_WORD.test(piece)) {
      words.push(...[before + after, before + after.charAt(0)].filter(isKnown).slice(0, 1))
    }
    const isInPair = formsPair(before, piece) || formsPair(piece, after)
    if (isKnown(piece) || !isInPair) words.push(piece, ...innerWords(piece, isKnown))
    if (formsPair(piece, after)) words.push(piece + after)
  })
  return words
}

/** A character at a time: queries and tools are changed alike, so they meet even where a phrase would differ. */
function simplify(text: string): string {
  if (!simplified) {
    simplified = new Map()
    for (let at = 0; at < TRADITIONAL.length; at++)
      simplified.set(TRADITIONAL.charAt(at), SIMPLIFIED.charAt(at))
  }
  let simple = ''
  for (const character of text) simple += simplified.get(character) ?? character
  return simple
}

function formsPair(first: string | undefined, second: string | undefined): boolean {
  if (first?.length !== 1 || second?.length !== 1) return false
  return first !== '的' && second !== '的' && !(STOP_WORDS.has(first) && STOP_WORDS.has(second))
}

function fewestPieces(text: string, isKnown: (word: string) => boolean): string[] {
  const cost = [0]
  const lastLength = [0]
  for (let end = 1; end <= text.length; end++) {
    let best = Number.POSITIVE_INFINITY
    for (let length = 1; length <= Math.min(LONGEST_WORD, end); length++) {
      const known = isKnown(text.slice(end - length, end))
      if (!known && length > 1) continue
      const total = (cost[end - length] ?? 0) + (known ? 1 : 1.5)
      if (total > best) continue
      best = total
      lastLength[end] = length
    }
    cost[end] = best
  }
  const pieces: string[] = []
  for (let end = text.length; end > 0; end -= lastLength[end] ?? 1) {
    pieces.push(text.slice(end - (lastLength[end] ?? 1), end))
  }
  return pieces.reverse()
}

function innerWords(word: string, isKnown: (word: string) => boolean): string[] {
  if (word.length < 3) return []
  const parts = fewestPieces(word, (part) => part !== word && isKnown(part))
  return parts.filter((part) => part.length > 1)
}
