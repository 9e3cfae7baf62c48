import type { Tool } from '../wire/mcp.ts'

export function describeTool(name: string, tool: Tool): string {
  return `${name}\n${tool.description ?? ''}\nInput schema: ${JSON.stringify(tool.inputSchema)}`
}
