import { isUtf8 } from 'node:buffer'
import { isObject, type JsonObject } from '../support/json.ts'
import { stringifyExact, tryParseExact } from './digits.ts'
import { fieldSpans, itemsOf, type Span } from './spans.ts'

export type Id = string | number | null

/** A JSON-RPC message, both as its bytes, which can be passed on untouched, and decoded. */
export interface Envelope {
  /** One line, with its line ending. */
  bytes: Buffer
  id?: Id
  method?: string
  body: JsonObject
}

const PEEK_BYTES = 512
const NEWLINE = 10
const OPEN_BRACE = 123
const ID = String.raw`\s*"id"\s*:\s*(-?\d+|"[^"\\]*")\s*`
const VERSION = String.raw`\s*"jsonrpc"\s*:\s*"2\.0"\s*`
const ID_IN_HEAD = new RegExp(String.raw`^\s*\{(?:(?:${VERSION}|\s*"method"\s*:\s*"[^"\\]*"\s*),)*${ID},`)
const ID_IN_TAIL = new RegExp(String.raw`,${ID}(?:,${VERSION})?\}\s*$`)
const ANSWER_HEAD = new RegExp(String.raw`^\s*\{(?:(?:${VERSION}|${ID}),)*\s*"(?:result|error)"\s*:`)

/** A line passes through several layers in the hub, one right after another, and is read only by the first. */
let lastRead: WeakRef<Envelope> | undefined

/** The messages on a line: several for a batch, and none when the line is something else. */
export function readEnvelopes(line: Buffer): { envelopes: Envelope[]; isBatch: boolean } {
  const known = lastRead?.deref()
  if (known?.bytes === line) return { envelopes: [known], isBatch: false }
  const lines = linesOfBatch(line)
  return { envelopes: (lines ?? [line]).flatMap(readEnvelope), isBatch: lines !== undefined }
}

/** A line for each item. Undefined unless the line is a JSON array. */
export function linesOfBatch(line: Buffer): Buffer[] | undefined {
  const json = leadOf(line) === '[' ? line.toString().trim() : ''
  return json && tryParseExact(json) ? itemsOf(json).map((item) => Buffer.from(`${item}\n`)) : undefined
}

function leadOf(line: Buffer): string | undefined {
  return line[0] === OPEN_BRACE ? '{' : line.toString('utf8', 0, PEEK_BYTES).trimStart()[0]
}

/** What the two ends tell of a message that is too large, or too broken, to decode. Every SDK puts the id at one. */
export function peek(head: Buffer, tail: Buffer): { id?: Id; isAnswer: boolean } {
  const start = head.toString('utf8', 0, PEEK_BYTES)
  const id = (ID_IN_HEAD.exec(start) ?? ID_IN_TAIL.exec(tail.subarray(-PEEK_BYTES).toString()))?.[1]
  // In brackets, since a long number is protected only inside an array or object.
  return { id: id && (tryParseExact(`[${id}]`) as Id[] | undefined)?.[0], isAnswer: ANSWER_HEAD.test(start) }
}

/** The same bytes under another id. */
export function withId({ bytes, body }: Envelope, id: Id): Envelope {
  return envelopeOf({ ...body, id }, withField(bytes, ['id'], id))
}

/** The same bytes with one field's value replaced. They are unchanged if there is no such field. */
export function withField(bytes: Buffer, path: readonly string[], value: unknown): Buffer {
  const span = spanAt(bytes, path)
  if (!span) return bytes
  return Buffer.concat([
    bytes.subarray(0, span.start),
    Buffer.from(stringifyExact(value)),
    bytes.subarray(span.end),
  ])
}

export function fieldAt({ body }: Envelope, path: readonly string[]): unknown {
  return path.reduce<unknown>((value, name) => (isObject(value) ? value[name] : undefined), body)
}

function spanAt(bytes: Buffer, path: readonly string[]): Span | undefined {
  // In Latin-1, an offset in the text is an offset in the bytes.
  const text = bytes.toString('latin1')
  let span: Span = { start: 0, end: text.length }
  for (const name of path) {
    const holder = text.slice(span.start, span.end)
    const inner = /^[^["]*\{/.test(holder.slice(0, PEEK_BYTES)) ? fieldSpans(holder).get(name) : undefined
    if (!inner) return undefined
    span = { start: span.start + inner.start, end: span.start + inner.end }
  }
  return span
}

export function paramsOf({ body }: Envelope): JsonObject {
  return isObject(body.params) ? body.params : {}
}

/** A line for a message of our own. */
export function toLine(message: JsonObject): Buffer {
  const json = stringifyExact({ jsonrpc: '2.0', ...message })
  // Adding the line ending to the text would copy all of it once more.
  const line = Buffer.allocUnsafe(Buffer.byteLength(json) + 1)
  line[line.write(json)] = NEWLINE
  return line
}

/** Without `bytes`, it is a message of our own. */
export function envelopeOf(body: JsonObject, bytes = toLine(body)): Envelope {
  const { id, method } = body
  const envelope = { bytes, id: id as Id, method: typeof method === 'string' ? method : undefined, body }
  lastRead = new WeakRef(envelope)
  return envelope
}

export function isMessage(value: unknown): value is JsonObject {
  if (!isObject(value) || value.jsonrpc !== '2.0') return false
  return value.id == null || typeof value.id === 'string' || typeof value.id === 'number'
}

function readEnvelope(bytes: Buffer): Envelope[] {
  if (leadOf(bytes) !== '{') return []
  const json = bytes.toString().trim()
  const body = tryParseExact(json)
  if (!isMessage(body)) return []
  // A client may refuse a byte order mark, or bytes that are not UTF-8.
  return [envelopeOf(body, bytes[0] === OPEN_BRACE && isUtf8(bytes) ? bytes : Buffer.from(`${json}\n`))]
}
