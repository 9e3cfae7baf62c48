import { type StructuredPatchHunk, structuredPatch } from 'diff'

const CONTEXT_LINES = 2
/** Past this, finding the shortest diff takes seconds, and one large hunk will do. */
const MAX_CHANGED_LINES = 5000

/** Compares only the lines from the first change to the last, since the rest may be megabytes. */
export function hunksBetween(before: string, after: string): StructuredPatchHunk[] {
  const shorter = Math.min(before.length, after.length)
  let [head, tail] = [0, 0]
  while (head < shorter && before.charCodeAt(head) === after.charCodeAt(head)) head++
  while (
    head + tail < shorter &&
    before.charCodeAt(before.length - 1 - tail) === after.charCodeAt(after.length - 1 - tail)
  )
    tail++
  let end = before.length - tail
  for (let line = 0; line <= CONTEXT_LINES; line++) {
    head = head > 0 ? before.lastIndexOf('\n', head - 1) : -1
    end = before.indexOf('\n', end) + 1 || before.length
  }
  const start = head + 1
  let skipped = 0
  for (let at = before.indexOf('\n'); at >= 0 && at < start; at = before.indexOf('\n', at + 1)) skipped++
  return allHunks(before.slice(start, end), after.slice(start, end + after.length - before.length)).map(
    (hunk) => ({
      ...hunk,
      oldStart: hunk.oldStart + skipped,
      newStart: hunk.newStart + skipped,
    }),
  )
}

function allHunks(before: string, after: string): StructuredPatchHunk[] {
  const options = { context: CONTEXT_LINES, maxEditLength: MAX_CHANGED_LINES }
  const hunks = structuredPatch('', '', before, after, '', '', options)?.hunks
  if (hunks) return hunks
  const linesOf = (text: string, sign: string): string[] =>
    text.split('\n').flatMap((line, at, all) => {
      if (at < all.length - 1) return [sign + line]
      return line ? [sign + line, '\\ No newline at end of file'] : []
    })
  const [removed, added] = [linesOf(before, '-'), linesOf(after, '+')]
  const count = (lines: string[]): number => lines.filter((line) => line[0] !== '\\').length
  return [
    {
      oldStart: 1,
      oldLines: count(removed),
      newStart: 1,
      newLines: count(added),
      lines: [...removed, ...added],
    },
  ]
}
