import { stringifyExact, tryParseExact } from '../wire/digits.ts'
import type { Envelope, Id } from '../wire/envelope.ts'
import { INTERNAL_ERROR, METHOD_NOT_FOUND } from '../wire/error-codes.ts'
import { fieldsOf } from '../wire/spans.ts'

/** An answer without its id, still as the JSON text that the server wrote. */
export type Outcome = { result: string; error?: undefined } | { error: string; result?: undefined }

export const EMPTY: Outcome = { result: '{}' }
export const NOT_FOUND: Outcome = errorOutcome(METHOD_NOT_FOUND, 'Method not found')
export const BROKEN_ANSWER: Outcome = errorOutcome(
  INTERNAL_ERROR,
  "lazy-mcp: the server's answer was not valid JSON. The request may have run.",
)

export function errorOutcome(code: number, message: string): Outcome {
  return { error: JSON.stringify({ code, message }) }
}

export function outcomeOf({ bytes, body }: Envelope): Outcome {
  const json = bytes.toString()
  // A large answer has not been checked yet, and this one may be kept in the catalog.
  if (!body && tryParseExact(json.trim()) === undefined) return BROKEN_ANSWER
  const fields = fieldsOf(json)
  const result = fields.get('result')
  return result?.startsWith('{') ? { result } : { error: fields.get('error') ?? 'null' }
}

export function isNotFound(outcome: Outcome): boolean {
  return hasCode(outcome, METHOD_NOT_FOUND)
}

export function hasCode({ error }: Outcome, code: number): boolean {
  return error !== undefined && fieldsOf(error).get('code') === String(code)
}

export function answerLine(id: Id, { result, error }: Outcome): Buffer {
  const outcome = result === undefined ? `"error":${error}` : `"result":${result}`
  return Buffer.from(`{"jsonrpc":"2.0","id":${stringifyExact(id)},${outcome}}\n`)
}
