import { isObject } from '../support/json.ts'
import type { Tool } from '../wire/mcp.ts'

export const DEFAULT_LIMIT = 5

export function signature(tool: Tool): string {
  const { properties, required } = tool.inputSchema
  const parameters = Object.entries(isObject(properties) ? properties : {}).map(([name, schema]) => {
    const mark = Array.isArray(required) && required.includes(name) ? '' : '?'
    return `${name}${mark}: ${(isObject(schema) && schema.type) || 'any'}`
  })
  return `(${parameters.join(', ')})`
}

export function summary(tool: Tool): string {
  return (tool.description ?? '').replace(/\s+/g, ' ').slice(0, 120)
}

export function hitLine(name: string, tool: Tool, withSignature: boolean): string {
  return `${name}${withSignature ? signature(tool) : ''} - ${summary(tool)}`
}
