/** A full stop (but not an abbreviation's), a blank line, or a line that starts a list or a section. */
const SENTENCE_END =
  /(?<!\b(?:e\.g|i\.e|etc|vs|incl|approx|\d))[.!?](?=\s|$)|[。！？]|(?=\n[ \t\r]*(?:\n|[-*#•]|\d+\.|[A-Z][\w ]{0,20}:))/g
const SHORTEST_SENTENCE = 6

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
