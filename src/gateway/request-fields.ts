import { tryParseExact } from '../protocol/digits.ts'
import { asText, isObject, type JsonObject } from '../support/json.ts'

// One field of a request, in any of the forms in which models write it.

export type OtherKind = 'resources' | 'prompts'

export const USAGE = 'Use {"search":"words"}, then {"tool":"server__tool","args":{...}}. {} gives status.'

export function isGiven(value: unknown): boolean {
  return typeof value === 'string'
    ? value.trim() !== ''
    : value !== undefined && value !== null && value !== false
}

export function toObject(value: unknown, what: string): JsonObject {
  if (!isGiven(value)) return {}
  const decoded = typeof value === 'string' ? tryParseExact(value) : value
  if (isObject(decoded)) return decoded
  throw new Error(`${what} must be a JSON object, so nothing ran. ${USAGE}`)
}

export function toText(value: unknown, name: string): string | undefined {
  if (!isGiven(value)) return undefined
  if (typeof value === 'string' || typeof value === 'number') return String(value).trim()
  if (name === 'search' && Array.isArray(value)) return value.map(asText).join(' ')
  throw new Error(`"${name}" must be a string. ${USAGE}`)
}

export function toCount(value: unknown, name: string): number | undefined {
  if (!isGiven(value)) return undefined
  if (typeof value === 'object' || !Number.isFinite(Number(value)))
    throw new Error(`"${name}" must be a number.`)
  return Math.max(0, Math.floor(Number(value)))
}

export function toKind(value: unknown): OtherKind | undefined {
  const kind = toText(value, 'only')?.toLowerCase().replace(/s?$/, 's')
  if (kind === undefined || kind === 'tools') return undefined
  if (kind === 'resources' || kind === 'prompts') return kind
  throw new Error('"only" takes "resources" or "prompts".')
}
