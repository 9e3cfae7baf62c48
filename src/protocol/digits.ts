// JSON whose long numbers keep all their digits.
import { isSafeNumber } from 'lossless-json'
import { isTooDeep, mapStrings } from '../support/json.ts'
import { fieldsOf, stringEnd } from './spans.ts'

// A number that a double cannot hold, such as a 64-bit id, crosses our code and the SDK's as a marked string.
// The mark is new in each process, so no server or model can write one by accident.
export const MARK = `#exact-${Math.random().toString(36).slice(2)}#`
const MARKED = new RegExp(`"${MARK}([-+.\\deE]+)"`, 'g')
/** Only a valid number in a value's place, since quoting anything else would make broken JSON pass. */
const LONG_NUMBER = /[:,[]\s*(-?(?=[\d.]{16})(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?)(?=\s*[,\]}])/g
/** Spelt out, since V8 then skips through text ten times as fast as with a count, or with the pattern above. */
const LONG_RUN = new RegExp('[\\d.]'.repeat(16))
const PROGRESS = '"notifications/progress"'

export function parseExact(json: string): unknown {
  return JSON.parse(protectDigits(json))
}

/** Undefined for text that is not JSON. */
export function tryParseExact(json: string): unknown {
  try {
    return parseExact(json)
  } catch {
    return undefined
  }
}

export function stringifyExact(value: unknown, indent?: number): string {
  try {
    return restoreDigits(JSON.stringify(value, undefined, indent))
  } catch (error) {
    throw isTooDeep(value) ? new Error('the JSON nests too deeply to be passed on') : error
  }
}

/** Rewrites JSON text so that `JSON.parse` loses no digit. */
export function protectDigits(json: string, isSafe: (number: string) => boolean = isSafeNumber): string {
  if (!LONG_RUN.test(json)) return json
  let result = ''
  let copied = 0
  let scanned = 0
  for (const match of json.matchAll(LONG_NUMBER)) {
    const number = match[1] as string
    const start = match.index + match[0].length - number.length
    if (start < scanned || isSafe(number)) continue
    scanned = skipStrings(json, scanned, start)
    if (scanned > start) continue
    result += `${json.slice(copied, start)}"${MARK}${number}"`
    copied = start + number.length
  }
  // The SDK drops a progress report whose numbers are strings.
  return copied === 0 || isProgress(json) ? json : result + json.slice(copied)
}

/** Undoes `protectDigits` in JSON text. */
export function restoreDigits(json: string): string {
  return json.includes(MARK) ? json.replace(MARKED, '$1') : json
}

/** For a reader that takes values and not text: a long integer becomes a string of its digits. */
export function toPlainValue<T>(value: T): T {
  return mapStrings(value, (text) => {
    if (!text.startsWith(MARK)) return text
    const number = text.slice(MARK.length)
    return /^-?\d+$/.test(number) || !Number.isFinite(Number(number)) ? number : Number(number)
  })
}

/** Whether a number in it may be an id that was rounded. A greater one is taken for a quantity. */
export function holdsLongInteger(value: unknown): boolean {
  if (typeof value === 'number')
    return Math.abs(value) > Number.MAX_SAFE_INTEGER && Math.abs(value) <= 2 ** 64
  return typeof value === 'object' && value !== null && Object.values(value).some(holdsLongInteger)
}

function isProgress(json: string): boolean {
  return json.includes(PROGRESS) && fieldsOf(json).get('method') === PROGRESS
}

/** Walks from `from`, which is outside any string, to `to`, or to the end of the string that holds `to`. */
function skipStrings(json: string, from: number, to: number): number {
  let at = from
  while (at < to) at = json[at] === '"' ? stringEnd(json, at) : at + 1
  return at
}
