import fc from 'fast-check'

/** `FUZZ=100 SEED=2 npx vitest run test/fuzz --testTimeout 0` runs a hundred times as long, on other inputs. */
export function runs(count: number) {
  const { SEED = 1, FUZZ = 1 } = process.env
  // A busy machine tries fewer inputs, and does not time out.
  return { seed: Number(SEED), numRuns: count * Number(FUZZ), interruptAfterTimeLimit: 30_000 * Number(FUZZ) }
}

/** Text made of the given pieces, and now and then of anything. */
export function soup(...pieces: string[]) {
  const piece = fc.oneof(
    { weight: 12, arbitrary: fc.constantFrom(...pieces) },
    fc.string({ unit: 'binary', maxLength: 2 }),
  )
  return fc.array(piece, { maxLength: 24, size: 'max' }).map((all) => all.join(''))
}

/** JSON that cannot be turned into text or a number. */
export const UNPRINTABLE = { toString: 0, valueOf: 0 }

/** JSON made of the names and values that the code under test looks for, each in any place. */
export function shapes(keys: string[], values: unknown[]) {
  const key = fc.constantFrom(...keys, '__proto__', 'constructor', 'toString', '')
  const leaf = fc.constantFrom(...values, null, true, false, 0, -1, 1.5, 1e300, '', 'x', [], {}, UNPRINTABLE)
  return fc.letrec<{ value: any; object: any }>((tie) => ({
    value: fc.oneof({ maxDepth: 4 }, leaf, leaf, tie('object'), fc.array(tie('value'), { maxLength: 3 })),
    object: fc.array(fc.tuple(key, tie('value')), { maxLength: 5 }).map(Object.fromEntries),
  }))
}

/** One of the samples, with up to two of its parts replaced. This reaches what random shapes never get past. */
export function damaged(samples: unknown[], replacement: fc.Arbitrary<unknown>) {
  const edits = fc.array(fc.tuple(fc.noBias(fc.nat(999)), replacement), { maxLength: 2 })
  return fc.tuple(fc.constantFrom(...samples), edits).map(([sample, edits]): any => {
    const copy = structuredClone(sample)
    for (const [at, value] of edits) {
      const places = placesIn(copy)
      const [holder, key] = places[at % places.length] ?? [{}, '']
      Object.defineProperty(holder, key, { value: structuredClone(value) })
    }
    return copy
  })
}

function placesIn(value: any): [object, string][] {
  if (typeof value !== 'object' || value === null) return []
  return Object.keys(value).flatMap((key): [object, string][] => [[value, key], ...placesIn(value[key])])
}
