import { type StructuredPatchHunk, structuredPatch } from 'diff'

const CONTEXT_LINES = 2
/** Past this, finding the shortest diff takes seconds, and one large hunk will do. */
const MAX_CHANGED_LINES = 5000
/** A longer text is cut in two at a passage that both versions have. */
const MAX_UNCUT_LENGTH = 20_000
const PASSAGE_LENGTH = 300
const MAX_PASSAGES = 16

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
  const skipped = countLines(before.slice(0, start))
  const hunks = hunksInHalves(
    before.slice(start, end),
    after.slice(start, end + after.length - before.length),
  )
  return shifted(hunks, skipped, skipped)
}

/** Claude Code's servers are spread over its projects, and most of what lies between them is the same. */
function hunksInHalves(before: string, after: string): StructuredPatchHunk[] {
  for (let tried = 0; before.length > MAX_UNCUT_LENGTH && tried < MAX_PASSAGES; tried++) {
    const at = before.indexOf('\n', before.length / 2 + tried * PASSAGE_LENGTH)
    const passage = before.slice(at, at + PASSAGE_LENGTH)
    if (passage.length < PASSAGE_LENGTH || before.indexOf(passage) !== at || !after.includes(passage))
      continue
    const [old, next] = [before.slice(0, at + 1), after.slice(0, after.indexOf(passage) + 1)]
    const rest = hunksBetween(before.slice(old.length), after.slice(next.length))
    return [...hunksBetween(old, next), ...shifted(rest, countLines(old), countLines(next))]
  }
  return allHunks(before, after)
}

function shifted(hunks: StructuredPatchHunk[], old: number, next: number): StructuredPatchHunk[] {
  return hunks.map((hunk) => ({ ...hunk, oldStart: hunk.oldStart + old, newStart: hunk.newStart + next }))
}

function countLines(text: string): number {
  let count = 0
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++
  return count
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
