import { isObject, type JsonObject } from '../../support/json.ts'
import { forbidsAll, listOf, sizeOf } from './keywords.ts'
import type { References } from './references.ts'

/** One way to satisfy a schema: the own keywords of all these schemas hold at once. */
export type Alternative = readonly JsonObject[]

const MAX_STEPS = 50_000
const MAX_HOPS = 12
const ANYTHING: readonly Alternative[] = [[]]

/**
 * Follows `$ref`, `allOf`, unions and conditions on a budget, so that no size or cycle can make it slow.
 * What it does not reach constrains nothing.
 */
export class SchemaReader {
  readonly #references: References
  #steps = 0

  constructor(references: References) {
    this.#references = references
  }

  get isSpent(): boolean {
    return this.#steps > MAX_STEPS
  }

  /** None when no value is valid. `hops` is how many schemas lead to this one. */
  alternatives(schema: unknown, hops = 0): readonly Alternative[] {
    if (forbidsAll(schema)) return []
    if (!isObject(schema) || this.isSpent || hops > MAX_HOPS) return ANYTHING
    let found: readonly Alternative[] = [[schema]]
    this.#steps += costOf(found)
    for (const union of this.#unionsIn(schema)) {
      if (this.isSpent) break
      const choices = union.flatMap((branch) => this.alternatives(branch, hops + 1))
      this.#steps += costOf(found) * choices.length + costOf(choices) * found.length
      if (this.isSpent && found.length * choices.length > 1) break
      found = found.flatMap((parts) => choices.map((choice) => [...parts, ...choice]))
    }
    return found
  }

  /** The `then` and `else` of these, and of those in turn. Each may hold or not, so they are never multiplied out. */
  conditionals(alternatives: readonly Alternative[]): Alternative[] {
    const found: Alternative[] = []
    const parts = new Set(alternatives.flat())
    for (const part of parts) {
      if (!('if' in part)) continue
      for (const branch of [part.then, part.else].flatMap((schema) => this.alternatives(schema))) {
        found.push(branch)
        for (const inner of branch) parts.add(inner)
      }
    }
    return found
  }

  /** A value must satisfy one member of each. */
  #unionsIn(schema: JsonObject): unknown[][] {
    const reference = schema.$ref ?? schema.$dynamicRef
    return [
      typeof reference === 'string' ? [this.#references.resolve(reference)] : [],
      ...listOf(schema.allOf).map((base) => [base]),
      listOf(schema.anyOf),
      listOf(schema.oneOf),
    ].filter((union) => union.length > 0)
  }
}

/** The steps that it takes to read these. A member of a list or map is a small part of one. */
function costOf(alternatives: readonly Alternative[]): number {
  let steps = alternatives.length
  for (const parts of alternatives) {
    for (const { enum: values, type, required, properties, patternProperties } of parts) {
      const members =
        sizeOf(values) + sizeOf(type) + sizeOf(required) + sizeOf(properties) + sizeOf(patternProperties)
      steps += 1 + members / 10
    }
  }
  return steps
}
