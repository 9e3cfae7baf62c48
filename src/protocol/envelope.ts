import { isObject, type JsonObject } from '../support/json.ts'
import { parseExact, stringifyExact, tryParseExact } from './digits.ts'
import { fieldSpans, fieldsOf, itemsOf, type Span } from './spans.ts'

export type Id = string | number | null

/** A JSON-RPC message as its bytes, with just enough read from it to route it. */
export interface Envelope {
  /** One line, with its line ending. */
  bytes: Buffer
  id?: Id
  method?: string
  /** The decoded message. A large one is not decoded. */
  body?: JsonObject
}

const MAX_DECODED_BYTES = 64 * 1024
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
  try {
    return { envelopes: (lines ?? [line]).flatMap(readEnvelope), isBatch: lines !== undefined }
  } catch {
    // Not JSON.
    return { envelopes: [], isBatch: false }
  }
}

/** A line for each item. Undefined unless the line is a JSON array. */
export function linesOfBatch(line: Buffer): Buffer[] | undefined {
  const json = leadOf(line) === '[' ? line.toString().trim() : ''
  return json && tryParseExact(json) ? itemsOf(json).map((item) => Buffer.from(`${item}\n`)) : undefined
}

function leadOf(line: Buffer): string | undefined {
  return line[0] === OPEN_BRACE ? '{' : line.toString('utf8', 0, PEEK_BYTES).trimStart()[0]
}

/** What the two ends of a large message tell. Every SDK puts the id at one of them. */
export function peek(head: Buffer, tail: Buffer): { id?: Id; isAnswer: boolean } {
  const id = idInHead(head) ?? toId(ID_IN_TAIL.exec(tail.toString())?.[1])
  return { id, isAnswer: ANSWER_HEAD.test(head.toString('utf8', 0, PEEK_BYTES)) }
}

function idInHead(line: Buffer): Id | undefined {
  return toId(ID_IN_HEAD.exec(line.toString('utf8', 0, PEEK_BYTES))?.[1])
}

/** The id of a line that began as an answer and is not valid JSON. */
export function brokenAnswerId(line: Buffer): Id | undefined {
  return ANSWER_HEAD.test(line.toString('utf8', 0, PEEK_BYTES)) ? idInHead(line) : undefined
}

/** The same bytes under another id. */
export function withId({ bytes }: Envelope, id: Id): Buffer {
  return withField(bytes, ['id'], id)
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

/** Decodes one field, however large the message is. */
export function fieldAt({ bytes, body }: Envelope, path: readonly string[]): unknown {
  if (body) return path.reduce<unknown>((value, name) => (isObject(value) ? value[name] : undefined), body)
  const span = spanAt(bytes, path)
  return span && decode(bytes.toString('utf8', span.start, span.end))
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
  return isObject(body?.params) ? body.params : {}
}

/** A line for a message of our own. */
export function toLine(message: JsonObject): Buffer {
  const json = stringifyExact({ jsonrpc: '2.0', ...message })
  // Adding the line ending to the text would copy all of it once more.
  const line = Buffer.allocUnsafe(Buffer.byteLength(json) + 1)
  line[line.write(json)] = NEWLINE
  return line
}

function readEnvelope(bytes: Buffer): Envelope[] {
  if (leadOf(bytes) !== '{') return []
  if (bytes.length <= MAX_DECODED_BYTES) {
    const body = parseExact(bytes.toString().trim())
    return isObject(body) ? toEnvelope(bytes, body, body) : []
  }
  const tail = bytes.subarray(-PEEK_BYTES)
  const { id, isAnswer } = peek(bytes, tail)
  if (isAnswer && id !== undefined && tail.toString().trimEnd().endsWith('}')) return [{ bytes, id }]
  const text = bytes.toString('latin1')
  // Throws for what is not JSON. Only an answer is worth sparing this.
  JSON.parse(text)
  const fields = fieldsOf(text)
  const read = (name: string): unknown => decode(Buffer.from(fields.get(name) ?? '', 'latin1').toString())
  return toEnvelope(bytes, { jsonrpc: read('jsonrpc'), id: read('id'), method: read('method') })
}

/** Nothing, unless the fields are those of a JSON-RPC message. */
export function toEnvelope(
  bytes: Buffer,
  { jsonrpc, id, method }: JsonObject,
  body?: JsonObject,
): Envelope[] {
  const hasId = id === null || typeof id === 'string' || typeof id === 'number'
  if (jsonrpc !== '2.0' || !(hasId || id === undefined)) return []
  const envelope = { bytes, id, method: typeof method === 'string' ? method : undefined, body }
  lastRead = new WeakRef(envelope)
  return [envelope]
}

/** In brackets, since a long number is protected only inside an array or object. */
function decode(json: string | undefined): unknown {
  return json ? (tryParseExact(`[${json}]`) as unknown[] | undefined)?.[0] : undefined
}

function toId(json: string | undefined): Id | undefined {
  return decode(json) as Id | undefined
}
