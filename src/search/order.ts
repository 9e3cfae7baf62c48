/** More than any catalog has tools, and small enough that a key stays an exact integer. */
const POSITIONS = 2 ** 22

export function highest(scores: Float32Array): number {
  let best = 0
  for (let at = 0; at < scores.length; at++) best = Math.max(best, scores[at] ?? 0)
  return best
}

/** The positions of the `count` highest scores above 0, highest first, without sorting the rest. */
export function leaders(scores: Float32Array, count: number): number[] {
  const found: number[] = []
  let floor = 0
  for (let at = 0; at < scores.length; at++) {
    const score = scores[at] ?? 0
    if (score <= floor) continue
    let place = found.length
    while (place > 0 && (scores[found[place - 1] ?? 0] ?? 0) < score) place--
    found.splice(place, 0, at)
    if (found.length > count) found.pop()
    if (found.length === count) floor = scores[found[count - 1] ?? 0] ?? 0
  }
  return found
}

/** The positions of the scores above `floor`, highest first. Ties keep their order. */
export function bestFirst(scores: Float32Array, floor: number): number[] {
  // Positive floats sort as their bits do, and a typed array sorts far faster with no comparison function.
  const bits = new Uint32Array(scores.buffer, scores.byteOffset, scores.length)
  const keys = new Float64Array(scores.length)
  let count = 0
  for (let at = 0; at < scores.length; at++) {
    if ((scores[at] ?? 0) > floor) keys[count++] = (2 ** 31 - (bits[at] ?? 0)) * POSITIONS + at
  }
  const positions: number[] = []
  for (const key of keys.subarray(0, count).sort())
    positions.push(key - Math.floor(key / POSITIONS) * POSITIONS)
  return positions
}
