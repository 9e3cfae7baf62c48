import { isObject, type JsonObject } from '../support/json.ts'
import { parseExact } from './digits.ts'

/** The JSON-RPC messages on one line: several for a batch, and none when the line is something else. */
export function parseMessages(line: string): JsonObject[] {
  const json = line.trim()
  if (!/^(?:\[\s*)?\{/.test(json)) return []
  try {
    return [parseExact(json)].flat().filter(isMessage)
  } catch {
    // Not JSON: the caller treats the line as stray output.
    return []
  }
}

function isMessage(value: unknown): value is JsonObject {
  return isObject(value) && value.jsonrpc === '2.0'
}
