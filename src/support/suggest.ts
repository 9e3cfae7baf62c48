import { distance } from 'fastest-levenshtein'

const MAX_COMPARED_LENGTH = 200

/** The candidates that `typed` most likely meant, nearest first. Case and punctuation do not count. */
export function nearest(typed: string, candidates: Iterable<string>, count = 1): string[] {
  const wanted = simplify(typed)
  const tolerance = Math.max(1, Math.floor(wanted.length / 3))
  return [...candidates]
    .map((candidate) => ({ candidate, gap: distance(wanted, simplify(candidate)) }))
    .filter(({ gap }) => gap <= tolerance)
    .sort((a, b) => a.gap - b.gap)
    .slice(0, count)
    .map(({ candidate }) => candidate)
}

function simplify(name: string): string {
  return name
    .slice(0, MAX_COMPARED_LENGTH)
    .toLowerCase()
    .replace(/[-_.\s]/g, '')
}
