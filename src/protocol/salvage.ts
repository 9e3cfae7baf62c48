// Finds the messages in output that is not one message to a line: behind a banner, over several lines, two to a
// line, or with the NaN that Python writes.
import { isObject, type JsonObject } from '../support/json.ts'
import { tryParseExact } from './digits.ts'
import { stringEnd } from './spans.ts'

const START = /\{\s*"(?:jsonrpc|id|result|error|method)"\s*:/g
const TOKEN = /\s*(?:(["{}[\],:])|(NaN|-?Infinity)|true|false|null|[-+.\deE]+)/y

export interface Found {
  /** It may lack `jsonrpc`. */
  messages: JsonObject[]
  /** What began as a message and is not JSON, each to the end of its line. */
  broken: string[]
  /** What may be the start of a message that is still to come. */
  rest: string
}

export function findMessages(text: string): Found {
  const found: Found = { messages: [], broken: [], rest: '' }
  START.lastIndex = 0
  for (let start = START.exec(text); start; start = START.exec(text)) {
    const { json, end } = readValue(text, start.index)
    const value = json === undefined ? undefined : tryParseExact(json)
    if (json === undefined && !text.slice(end).trim()) return { ...found, rest: text.slice(start.index) }
    const next = isObject(value) ? end : text.indexOf('\n', end) + 1 || text.length
    if (isObject(value)) found.messages.push(value)
    else found.broken.push(text.slice(start.index, next))
    START.lastIndex = next
  }
  const trimmed = text.trimEnd()
  return { ...found, rest: trimmed.endsWith('{') ? text.slice(trimmed.length - 1) : '' }
}

/** Whether output that has stopped short of its line ending holds a message, and no part of another. */
export function endsWithMessage(text: string): boolean {
  if (!text.trimEnd().endsWith('}')) return false
  const { messages, rest } = findMessages(text)
  return messages.length > 0 && !rest
}

/** Gives where the value ends, or where the text stops being JSON. */
function readValue(text: string, start: number): { json?: string; end: number } {
  let [json, copied, end, depth] = ['', start, start, 0]
  do {
    TOKEN.lastIndex = end
    const [token, mark, nonFinite] = TOKEN.exec(text) ?? []
    if (!token) return { end }
    const at = end + token.length
    end = mark === '"' ? stringEnd(text, at - 1) : at
    // A string that runs past the end of its line was cut there.
    const lineEnd = mark === '"' ? text.slice(at, end).indexOf('\n') : -1
    if (lineEnd >= 0) return { json: '', end: at + lineEnd }
    if (nonFinite)
      [json, copied] = [`${json}${text.slice(copied, end - nonFinite.length)}"${nonFinite}"`, end]
    if (mark === '{' || mark === '[') depth++
    if (mark === '}' || mark === ']') depth--
  } while (depth > 0)
  return { json: json + text.slice(copied, end), end }
}
