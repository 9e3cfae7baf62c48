import { tryParseExact } from '../protocol/digits.ts'
import { type Envelope, envelopeOf, isMessage } from '../protocol/envelope.ts'
import { INVALID_REQUEST, PARSE_ERROR } from '../protocol/error-codes.ts'
import { itemsOf } from '../protocol/spans.ts'
import { HttpRefusal } from '../serve/http/messages.ts'
import { isObject } from '../support/json.ts'

const MAX_BATCH = 100
const OPEN_BRACE = 123
const NEWLINE = Buffer.from('\n')

/** The messages of a POST, each as one line and fully decoded. */
export function readPost(body: Buffer): { messages: Envelope[]; isBatch: boolean } {
  const text = body.toString().trim()
  const value = tryParseExact(text)
  if (value === undefined) throw new HttpRefusal(400, 'The body is not valid JSON.', { code: PARSE_ERROR })
  const isBatch = Array.isArray(value)
  const texts = isBatch ? itemsOf(text) : [text]
  if (texts.length > MAX_BATCH) throw new HttpRefusal(413, `A batch may hold ${MAX_BATCH} messages.`)
  const messages = [value].flat().flatMap((message, at) => {
    // In valid JSON a line break is only white space.
    const isOneLine = !isBatch && !body.includes('\n') && !body.includes('\r') && body[0] === OPEN_BRACE
    const line = isOneLine
      ? Buffer.concat([body, NEWLINE])
      : Buffer.from(`${texts[at]?.replace(/[\r\n]/g, ' ')}\n`)
    return isMessage(message) && isWellFormed(message) ? envelopeOf(message, line) : []
  })
  if (messages.length === 0 || messages.length < texts.length) {
    throw new HttpRefusal(400, 'The body must be a JSON-RPC 2.0 message.', { code: INVALID_REQUEST })
  }
  return { messages, isBatch }
}

export function isRequest({ id, method }: Envelope): boolean {
  return id !== undefined && method !== undefined
}

function isWellFormed({ id, method, params, result, error }: Record<string, unknown>): boolean {
  if (method === undefined) return id !== undefined && (result !== undefined || error !== undefined)
  return typeof method === 'string' && id !== null && (params === undefined || isObject(params))
}
