import type { Tool } from '../protocol/mcp.ts'

export const TOOL_NAME = 'mcp'

/**
 * The one tool that the model sees. It depends on the servers' names alone, so the prompt cache holds.
 * The other parameters are accepted too, and an answer names one when it would help.
 */
export function defineTool(serverNames: readonly string[]): Tool {
  return {
    name: TOOL_NAME,
    description: `${introduce(serverNames)} First {search:"words"}, then {tool,args}. {} is status.`,
    inputSchema: {
      type: 'object',
      properties: {
        search: { type: 'string' },
        server: { type: 'string' },
        describe: { type: 'string' },
        tool: { type: 'string' },
        args: { type: 'object', additionalProperties: true },
      },
      additionalProperties: true,
    },
  }
}

export function introduce(serverNames: readonly string[]): string {
  return `Use the tools of MCP servers: ${serverNames.join(', ') || '(none configured)'}.`
}
