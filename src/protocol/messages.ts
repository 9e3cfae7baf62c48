import { isObject, type JsonObject } from '../support/json.ts'
import { tryParseExact } from './digits.ts'

/** The JSON-RPC messages on one line: several for a batch, and none when the line is something else. */
export function parseMessages(line: string): JsonObject[] {
  const json = line.trim()
  if (!/^(?:\[\s*)?\{/.test(json)) return []
  return [tryParseExact(json)].flat().filter(isMessage)
}

function isMessage(value: unknown): value is JsonObject {
  return isObject(value) && value.jsonrpc === '2.0'
}
