import { firstSentence } from '../catalog/text.ts'
import type { Tool } from '../protocol/mcp.ts'
import { isObject } from '../support/json.ts'
import type { SearchableServer } from './types.ts'
import { WEIGHTS } from './weights.ts'

export interface Field {
  text: string
  weight: number
  /** Words beyond this many dilute the field. */
  usualLength: number
  isName?: boolean
}

const MAX_NAME = 200
const MAX_DESCRIPTION = 1500
const MAX_PARAMETERS = 600
const MAX_PARAMETER_DESCRIPTION = 100
const MAX_ENUM_VALUES = 20
const MAX_SERVER_TEXT = 600
/** Said of the tool itself, not of what it lists: "Deprecated: use x", but not "Lists deprecated APIs". */
const DEPRECATED = /(?:^\W*|[.[(]\s*|\b(?:tool|this) is )deprecated\b/i

/** What a tool says about itself, its name first. Every field is cut short, so no tool can be costly. */
export function toolFields(tool: Tool, server: SearchableServer): Field[] {
  const description = clipped(tool.description, MAX_DESCRIPTION)
  const opening = firstSentence(description)
  const title = clipped(tool.title ?? tool.annotations?.title, MAX_NAME)
  const fields: Field[] = [
    { text: clipped(tool.name, MAX_NAME), weight: WEIGHTS.name, usualLength: 3, isName: true },
    { text: `${title} ${opening}`, weight: WEIGHTS.firstSentence, usualLength: 10 },
    { text: description.slice(opening.length), weight: WEIGHTS.description, usualLength: 30 },
    { text: parameterText(tool), weight: WEIGHTS.parameters, usualLength: 25 },
  ]
  for (const text of server.keywords?.(tool) ?? [])
    fields.push({ text, weight: WEIGHTS.keywords, usualLength: 3 })
  return fields
}

/** What every tool of a server shares. */
export function serverFields(server: SearchableServer): Field[] {
  const text = `${clipped(server.about, MAX_SERVER_TEXT)} ${clipped(server.instructions, MAX_SERVER_TEXT)}`
  return [
    {
      text: server.name.replace(/mcp|MCP|Mcp|(?:(?<![a-z])server|Server|SERVER)(?![a-z])/g, ' '),
      weight: WEIGHTS.serverName,
      usualLength: 2,
      isName: true,
    },
    { text, weight: WEIGHTS.serverText, usualLength: 30 },
  ]
}

export function openingOf(tool: Tool): string {
  return firstSentence(clipped(tool.description, MAX_DESCRIPTION))
}

export function isDeprecated({ description }: Tool): boolean {
  const opening = clipped(description, 300)
  // The plain word is far quicker to rule out.
  return /deprecated/i.test(opening) && DEPRECATED.test(opening)
}

function parameterText({ inputSchema: { properties } }: Tool): string {
  if (!isObject(properties)) return ''
  let names = ''
  let descriptions = ''
  for (const name in properties) {
    if (names.length > MAX_PARAMETERS) break
    names += `${name} `
    const schema = properties[name]
    if (!isObject(schema)) continue
    if (Array.isArray(schema.enum)) {
      for (const value of schema.enum.slice(0, MAX_ENUM_VALUES)) names += `${clipped(value, 40)} `
    }
    descriptions += `${clipped(schema.description, MAX_PARAMETER_DESCRIPTION)} `
  }
  return (names + descriptions).slice(0, MAX_PARAMETERS)
}

function clipped(value: unknown, limit: number): string {
  return typeof value === 'string' ? value.slice(0, limit).trim() : ''
}
