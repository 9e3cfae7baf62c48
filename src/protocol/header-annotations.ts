import { isObject } from '../support/json.ts'
import type { Tool } from './mcp.ts'
import { encodeHeader, mirroredParams } from './modern.ts'

const KEY = 'x-mcp-header'
const HTTP_TOKEN = /^[!#$%&'*+.^_`|~\w-]+$/
const TYPES = new Set<unknown>(['string', 'integer', 'boolean'])
/** Keywords that hold data, and those that map names to schemas. */
const DATA = new Set(['const', 'default', 'enum', 'examples'])
const MAPS = new Set(['properties', 'patternProperties', 'dependentSchemas', '$defs', 'definitions'])

/** The `Mcp-Param-*` headers of a call over modern HTTP. */
export function paramHeaders(inputSchema: unknown, args: unknown): Record<string, string> {
  return Object.fromEntries(
    mirroredParams(inputSchema, args).flatMap(([name, value]) =>
      value === undefined ? [] : [[name, encodeHeader(value)]],
    ),
  )
}

/**
 * Whether each `x-mcp-header` is a unique header name, on a primitive that `properties` alone leads to.
 * Over modern HTTP a client must drop any other tool.
 */
export function hasValidHeaders({ inputSchema }: Tool): boolean {
  const seen = new Set<string>()
  const isValid = (schema: unknown, isReachable: boolean): boolean => {
    if (Array.isArray(schema)) return schema.every((branch) => isValid(branch, false))
    if (!isObject(schema)) return true
    if (KEY in schema) {
      const name = schema[KEY]
      if (typeof name !== 'string' || !HTTP_TOKEN.test(name) || seen.has(name.toLowerCase())) return false
      if (!isReachable || !TYPES.has(schema.type)) return false
      seen.add(name.toLowerCase())
    }
    return Object.entries(schema).every(([keyword, value]) =>
      MAPS.has(keyword) && isObject(value)
        ? Object.values(value).every((child) => isValid(child, isReachable && keyword === 'properties'))
        : DATA.has(keyword) || isValid(value, false),
    )
  }
  return isValid(inputSchema, true)
}
