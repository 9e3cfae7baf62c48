/** Control characters, line and paragraph separators, and lone surrogates. */
const BREAKS = /[\s\p{Cc}\p{Cs}]+/gu
/** Zero-width and direction marks, and the tag characters that can hide text. */
const INVISIBLE = /\p{Cf}/gu
/** A full stop (but not an abbreviation's), a blank line, or a line that starts a list or a section. */
const SENTENCE_END =
  /(?<!\b(?:e\.g|i\.e|etc|vs|incl|approx|\d))[.!?](?=\s|$)|[。！？]|(?=\n[ \t\r]*(?:\n|[-*#•]|\d+\.|[A-Z][\w ]{0,20}:))/g
const SHORTEST_SENTENCE = 6

/** A server's text made safe for one line of at most `limit` characters. */
export function oneLine(text: string, limit: number): string {
  const clean = text
    .slice(0, limit * 8)
    .replace(INVISIBLE, '')
    .replace(BREAKS, ' ')
    .trim()
  if (clean.length <= limit) return clean
  const cut = clean.slice(0, limit - 1).replace(/\p{Cs}$/u, '')
  const lastSpace = cut.lastIndexOf(' ')
  return `${lastSpace > limit * 0.75 ? cut.slice(0, lastSpace) : cut}…`
}

/** A server's text with its lines and indentation, but no other control character. */
export function manyLines(text: string): string {
  return text
    .replace(/\r\n?|[\u0085\u2028\u2029]/g, '\n')
    .replace(/(?![\n\t])[\p{Cc}\p{Cf}\p{Cs}]/gu, '')
    .replace(/\n{3,}/g, '\n\n')
    .trim()
}

/** The beginning of `text`, unchanged, up to the end of its first sentence. */
export function firstSentence(text: string): string {
  SENTENCE_END.lastIndex = SHORTEST_SENTENCE
  const end = SENTENCE_END.exec(text)
  return end ? text.slice(0, end.index + end[0].length) : text
}
