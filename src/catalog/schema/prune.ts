import { isObject, type JsonObject } from '../../support/json.ts'
import { pathOf } from './references.ts'

const MAX_DEPTH = 200
const TOO_DEEP = '(nested too deeply to show)'
const DEFINITIONS = ['$defs', 'definitions']
/** Keywords whose value maps names to schemas. Those names are the server's, and may be `title` or `$schema`. */
const SCHEMA_MAPS = new Set([...DEFINITIONS, 'properties', 'patternProperties', 'dependentSchemas'])
const SUBSCHEMAS = new Set(
  `items prefixItems additionalItems unevaluatedItems contains additionalProperties unevaluatedProperties
  propertyNames allOf anyOf oneOf not if then else contentSchema`.split(/\s+/),
)

/** A copy of an input schema that accepts the same calls, without what only repeats or is never reached. */
export function pruneSchema(schema: JsonObject, tool: { name: string; description: string }): JsonObject {
  const pruned = pruneNode(schema, tool.name, 0) as JsonObject
  if (typeof pruned.description === 'string' && tool.description.includes(pruned.description.trim())) {
    delete pruned.description
  }
  dropUnreachable(pruned)
  return pruned
}

function pruneNode(node: unknown, name: string, depth: number): unknown {
  if (depth > MAX_DEPTH) return TOO_DEEP
  if (Array.isArray(node)) return node.map((item) => pruneNode(item, name, depth + 1))
  if (!isObject(node)) return node
  const kept = Object.entries(node).filter(([keyword, value]) => !isRedundant(keyword, value, node, name))
  return Object.fromEntries(
    kept.map(([keyword, value]) => {
      if (SUBSCHEMAS.has(keyword)) return [keyword, pruneNode(value, name, depth + 1)]
      if (!SCHEMA_MAPS.has(keyword) || !isObject(value)) return [keyword, copyData(value, depth + 1)]
      const members = Object.entries(value).map(([key, member]) => [key, pruneNode(member, key, depth + 1)])
      return [keyword, Object.fromEntries(members)]
    }),
  )
}

function isRedundant(keyword: string, value: unknown, node: JsonObject, name: string): boolean {
  switch (keyword) {
    case '$schema':
    case '$comment':
      return true
    case 'title':
      return typeof value === 'string' && (value === node.description || repeatsName(value, name))
    case 'description':
      return value === ''
    case 'required':
      return Array.isArray(value) && value.length === 0
    // These bounds only say that a JSON number is exact.
    case 'maximum':
      return value === Number.MAX_SAFE_INTEGER
    case 'minimum':
      return value === Number.MIN_SAFE_INTEGER
    default:
      return false
  }
}

/** Generators make titles from names: `Page Size` for `page_size`, `searchArguments` for `search`. */
export function repeatsName(title: string, name: string): boolean {
  const bare = (text: string): string => text.toLowerCase().replace(/[\s_.-]/g, '')
  return ['', 'arguments', 'args', 'input', 'params'].some((suffix) => bare(title) === bare(name) + suffix)
}

/** Defaults, examples and unknown keywords stay as they are, short of overflowing the stack. */
function copyData(value: unknown, depth: number): unknown {
  if (typeof value !== 'object' || value === null) return value
  if (depth > MAX_DEPTH) return TOO_DEEP
  if (Array.isArray(value)) return value.map((item) => copyData(item, depth + 1))
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, copyData(item, depth + 1)]))
}

function dropUnreachable(root: JsonObject): void {
  const reached = new Set<string>()
  const pending = Object.entries(root).flatMap(([key, value]) =>
    DEFINITIONS.includes(key) ? [] : [{ [key]: value }],
  ) as unknown[]
  while (pending.length > 0) {
    const node = pending.pop()
    if (typeof node !== 'object' || node === null) continue
    for (const [key, value] of Object.entries(node)) {
      pending.push(value)
      if ((key !== '$ref' && key !== '$dynamicRef') || typeof value !== 'string') continue
      const path = pathOf(value)
      // An anchor or an `$id` could be in any definition.
      if (!path) return
      const [section = '', name = ''] = path
      const definitions = root[section]
      if (!DEFINITIONS.includes(section) || !isObject(definitions) || reached.has(`${section}/${name}`))
        continue
      reached.add(`${section}/${name}`)
      pending.push(definitions[name])
    }
  }
  for (const section of DEFINITIONS) {
    const definitions = root[section]
    if (!isObject(definitions)) continue
    const used = Object.entries(definitions).filter(([name]) => reached.has(`${section}/${name}`))
    if (used.length > 0) root[section] = Object.fromEntries(used)
    else delete root[section]
  }
}
