import { DEFAULT_LIMIT } from '../catalog/signature.ts'
import { splitLiterals } from './literals.ts'

const BETWEEN_STEPS = /[,;+\n，；。？]|[.?!]\s|\b(?:and|then)\b|然后|并且|接着|[并再]/i
const MAX_STEPS = 6
/** So many hits keep the places that the whole request gave them. Only an answer's weakest gives way. */
const KEPT = DEFAULT_LIMIT - 1
/** A hit serves a step if it scores this share of the step's best. */
export const NEARLY = 0.85

/** A clause of a request, ranked alone. */
export interface Step {
  /** Its best tool. */
  tool: number
  score: number
  scores: Float32Array
}

/** The clauses of a request, each of which may need a tool of its own. None if it has only one. */
export function clausesOf(query: string): string[] {
  const clauses = splitLiterals(query)
    .request.split(BETWEEN_STEPS)
    .filter((clause) => /\p{L}/u.test(clause))
  return clauses.length > 1 ? clauses.slice(0, MAX_STEPS) : []
}

/** Moves up the best tool of each step that the first hits leave out, behind at least `named` of them. */
export function seatSteps(order: number[], steps: readonly Step[], named: number): void {
  let seat = Math.max(KEPT, named)
  for (const { tool, score, scores } of steps.toSorted((a, b) => b.score - a.score)) {
    if (order.slice(0, seat).some((hit) => (scores[hit] ?? 0) >= NEARLY * score)) continue
    if (order.includes(tool)) order.splice(order.indexOf(tool), 1)
    order.splice(seat++, 0, tool)
  }
}
