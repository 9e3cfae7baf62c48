// Finds the messages in output that is not one message to a line: behind a banner, over several lines, two to a
// line, or with the NaN that Python writes.
import { isObject, type JsonObject } from '../support/json.ts'
import { tryParseExact } from './digits.ts'
import { stringEnd } from './spans.ts'

const START = /\{\s*"(?:jsonrpc|id|result|error|method)"\s*:/g
const TOKEN = /\s*(?:(["{}[\],:])|(NaN|-?Infinity)|true|false|null|[-+.\deE]+)/y

/** As in `API response: {...}`, and unlike `Working...{...}`. */
const LABEL = /(?:(?:[:=]|[-=>]>)[ \t]*|[\w\]|)-][ \t]+)$/
/** After so many starts that led nowhere, the rest of each such line is passed over, or the work would be quadratic. */
const MAX_FALSE_STARTS = 20

export interface Found {
  /** One may lack `jsonrpc`. One that is labelled looks like a part of a log line. */
  messages: { body: JsonObject; isLabelled: boolean }[]
  /** The text between them. */
  others: string[]
  /** What may be the start of a message that is still to come, from the start of its line. */
  rest: string
}

export function findMessages(text: string): Found {
  const found: Found = { messages: [], others: [], rest: '' }
  let [taken, falseStarts] = [0, 0]
  const restFrom = (at: number): Found => {
    const start = Math.max(taken, text.lastIndexOf('\n', at) + 1)
    return { ...found, others: [...found.others, text.slice(taken, start)], rest: text.slice(start) }
  }
  START.lastIndex = 0
  for (let start = START.exec(text); start; start = START.exec(text)) {
    const { json, end } = readValue(text, start.index)
    const body = json === undefined ? undefined : tryParseExact(json)
    if (json === undefined && !text.slice(end).trim()) return restFrom(start.index)
    if (isObject(body)) {
      const before = text.slice(taken, start.index)
      found.others.push(before)
      found.messages.push({ body, isLabelled: isLabel(before) })
      START.lastIndex = taken = end
    } else if (++falseStarts > MAX_FALSE_STARTS) START.lastIndex = text.indexOf('\n', end) + 1 || text.length
  }
  const trimmed = text.trimEnd()
  if (trimmed.endsWith('{')) return restFrom(trimmed.length - 1)
  return { ...found, others: [...found.others, text.slice(taken)] }
}

export function isLabel(before: string): boolean {
  return LABEL.test(before.slice(-20))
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
