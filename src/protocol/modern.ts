// The names, revisions and headers that the modern era adds.
import { isObject, type JsonObject } from '../support/json.ts'
import { toPlainValue } from './digits.ts'

// The names and header rules of the modern era.

export const MODERN_REVISION = '2026-07-28'
export const LAST_LEGACY_REVISION = '2025-11-25'
export const LEGACY_REVISIONS = ['2024-10-07', '2024-11-05', '2025-03-26', '2025-06-18', LAST_LEGACY_REVISION]

export const META = {
  version: 'io.modelcontextprotocol/protocolVersion',
  capabilities: 'io.modelcontextprotocol/clientCapabilities',
  client: 'io.modelcontextprotocol/clientInfo',
  server: 'io.modelcontextprotocol/serverInfo',
  logLevel: 'io.modelcontextprotocol/logLevel',
  subscription: 'io.modelcontextprotocol/subscriptionId',
} as const

export const LISTEN = 'subscriptions/listen'
export const ACKNOWLEDGED = 'notifications/subscriptions/acknowledged'

const ENCODED = /^=\?base64\?(.*)\?=$/

export function metaOf(holder: unknown): JsonObject {
  return isObject(holder) && isObject(holder._meta) ? holder._meta : {}
}

export function decodeHeader(value: string): string {
  const base64 = ENCODED.exec(value)?.[1]
  return base64 === undefined ? value : Buffer.from(base64, 'base64').toString()
}

/** The `Mcp-Param-*` headers that a tool's `x-mcp-header` annotations ask for, with their plain values. */
export function mirroredParams(
  schema: unknown,
  args: unknown,
): [name: string, value: string | undefined, isNumber: boolean][] {
  if (!isObject(schema) || !isObject(schema.properties)) return []
  return Object.entries(schema.properties).flatMap(([key, property]) => {
    const value = isObject(args) ? args[key] : undefined
    const name = isObject(property) ? property['x-mcp-header'] : undefined
    if (typeof name !== 'string') return mirroredParams(property, value)
    return [
      [
        `mcp-param-${name.toLowerCase()}`,
        value == null || typeof value === 'object' ? undefined : String(toPlainValue(value)),
        typeof value === 'number',
      ],
    ]
  })
}

export function encodeHeader(value: string): string {
  const isPlain = /^[\x21-\x7e](?:[\x20-\x7e]*[\x21-\x7e])?$/.test(value) && !ENCODED.test(value)
  return isPlain ? value : `=?base64?${Buffer.from(value).toString('base64')}?=`
}
