// The one tolerant reading of what a server sends, for every transport and mode. Clients drop or refuse a whole
// message for one wrong field, so a message that is slightly wrong is made right. Any other keeps its bytes.
import { asText, isObject, isTooDeep, type JsonObject } from '../support/json.ts'
import { type Envelope, envelopeOf, type Id } from './envelope.ts'
import { INTERNAL_ERROR } from './error-codes.ts'
import { type Checks, keepValid, patch } from './patch.ts'
import { repairResult } from './repair-result.ts'

const PARAMS: Checks = { _meta: isObject }
const PROGRESS: Checks = {
  ...PARAMS,
  total: (total) => typeof total === 'number',
  message: (text) => typeof text === 'string',
}

/** For a request or a notification. */
export function repairRequest(message: Envelope): Envelope {
  const { jsonrpc, id, method, params } = message.body
  const checks = method === 'notifications/progress' ? PROGRESS : PARAMS
  const repaired = isObject(params) ? keepValid(params, checks) : (params ?? undefined)
  return withOnly(message, { jsonrpc, id: id ?? undefined, method, params: repaired })
}

/** For the answer to the request `id`. Undefined if it holds neither a result nor an error. */
export function repairAnswer(answer: Envelope, id: Id, method: string): Envelope | undefined {
  const { jsonrpc, result, error } = answer.body
  const isError = isObject(error) ? result == null || Boolean(error.code || error.message) : Boolean(error)
  const outcome = isError ? { error: repairError(error) } : { result: repairResult(method, result) }
  if (!(outcome.error ?? outcome.result)) return undefined
  return withOnly(answer, { jsonrpc, id, ...outcome })
}

function repairError(error: unknown): JsonObject {
  if (!isObject(error)) return { code: INTERNAL_ERROR, message: asText(error) }
  const code = Number(typeof error.code === 'object' ? undefined : error.code)
  const message = asText(error.message ?? error)
  if (Number.isSafeInteger(code)) return patch(error, { code, message })
  const named = typeof error.code === 'string' ? `${error.code}: ` : ''
  return patch(error, { code: INTERNAL_ERROR, message: named + message })
}

function withOnly(message: Envelope, fields: JsonObject): Envelope {
  const { body } = message
  const isSame = Object.keys({ ...body, ...fields }).every((name) => body[name] === fields[name])
  return isSame || isTooDeep(fields) ? message : envelopeOf(fields)
}
