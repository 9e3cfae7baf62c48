// The schema's building blocks, which take values as people type them.
import * as v from 'valibot'
import { isObject } from '../support/json.ts'

// The kinds of value that a config holds. Each takes what people type for it, such as "30" for 30.

export const text = v.pipe(
  v.union([v.string(), v.number(), v.boolean()], (issue) =>
    issue.input === undefined || issue.input === null
      ? 'has no value. Give it one ("" for empty), or set the variable that it reads'
      : 'must be text. Put it in quotes',
  ),
  v.transform(String),
  v.check((value) => !value.includes('\0'), 'holds a NUL character. Remove it'),
)

export const trimmed = v.pipe(text, v.trim())

export const word = v.pipe(trimmed, v.nonEmpty('is empty. Fill it in or remove it'))

export const FLAGS: Record<string, boolean> = { true: true, yes: true, on: true, 1: true }
for (const no of ['false', 'no', 'off', '0']) FLAGS[no] = false

function spelling(value: unknown): string {
  return String(value).trim().toLowerCase()
}

export const flag = v.pipe(
  v.union([v.boolean(), v.string(), v.number()], 'must be true or false'),
  v.check((value) => Object.hasOwn(FLAGS, spelling(value)), 'must be true or false'),
  v.transform((value) => FLAGS[spelling(value)] === true),
)

export function amount(unit: string, minimum = 0): v.GenericSchema<string | number, number> {
  const message = `must be a number of ${unit}, ${minimum} or more`
  return v.pipe(
    v.union([v.number(), v.pipe(v.string(), v.trim(), v.nonEmpty(message))], message),
    v.transform(Number),
    v.number(message),
    v.finite(message),
    v.minValue(minimum, message),
  )
}

export function choice<const T extends readonly string[]>(options: T): v.GenericSchema<string, T[number]> {
  const message = `must be one of ${options.join(', ')}`
  return v.pipe(v.string(message), v.trim(), v.toLowerCase(), v.picklist(options, message))
}

/** A list of words, or just one. */
export const words = v.pipe(
  v.unknown(),
  v.transform((value) => (typeof value === 'string' ? [value] : value)),
  v.array(word, 'must be a list, such as ["a", "b"]'),
)

/** Names or patterns. `write_*, move_file` is two of them: as one it would match nothing, and hide nothing. */
export const names = v.pipe(
  words,
  v.transform((items) => items.flatMap((item) => item.split(',').map((name) => name.trim()))),
)

export function mapOf<T>(
  key: v.GenericSchema<string, string>,
  value: v.GenericSchema<unknown, T>,
): v.GenericSchema<Record<string, unknown>, Record<string, T>> {
  return v.pipe(
    v.custom<Record<string, unknown>>(isObject, 'must be a map, written as NAME: value'),
    v.record(v.pipe(v.string(), v.trim(), key), value),
  )
}
