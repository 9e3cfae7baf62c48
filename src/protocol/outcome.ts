// Reads and writes the answer to a request.
import { asText, isObject, type JsonObject } from '../support/json.ts'
import { stringifyExact, tryParseExact } from './digits.ts'
import type { Envelope, Id } from './envelope.ts'
import { INTERNAL_ERROR, METHOD_NOT_FOUND } from './error-codes.ts'
import { NoAnswer, RpcError } from './failures.ts'
import { fieldsOf } from './spans.ts'

/** An answer without its id, still as the JSON text that the server wrote. With `failure`, we wrote the error. */
export type Outcome =
  | { result: string; error?: undefined; failure?: undefined }
  | { error: string; result?: undefined; failure?: NoAnswer }

export const EMPTY: Outcome = { result: '{}' }
export const NOT_FOUND: Outcome = errorOutcome(METHOD_NOT_FOUND, 'Method not found')

export function errorOutcome(code: number, message: string): Outcome {
  return { error: JSON.stringify({ code, message }) }
}

export function outcomeOf(answer: Envelope | NoAnswer): Outcome {
  if (answer instanceof NoAnswer) {
    const fate = answer.mayHaveRun ? 'The request may have run, and was not repeated.' : 'Nothing ran.'
    const error = JSON.stringify({ code: INTERNAL_ERROR, message: `lazy-mcp: ${answer.message}. ${fate}` })
    return { error, failure: answer }
  }
  const fields = fieldsOf(answer.bytes.toString())
  return isObject(answer.body.result)
    ? { result: fields.get('result') as string }
    : { error: fields.get('error') ?? 'null' }
}

/** The decoded result. Throws what the server or the connection gave instead. */
export function resultOf(answer: Envelope | NoAnswer): JsonObject {
  if (answer instanceof NoAnswer) throw answer
  const { result, error } = answer.body
  if (!isObject(result)) throw toError(error)
  return result
}

/** Why an outcome has no result. */
export function errorOf({ error, failure }: Outcome): NoAnswer | RpcError {
  return failure ?? toError(tryParseExact(error ?? ''))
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

function toError(error: unknown): NoAnswer | RpcError {
  if (!isObject(error)) return new NoAnswer('its answer held neither a result nor an error', true)
  const code = Number.isSafeInteger(error.code) ? (error.code as number) : INTERNAL_ERROR
  const data = error.data == null ? '' : ` ${asText(error.data)}`
  return new RpcError(code, asText(error.message ?? 'no message') + data, error.data)
}
