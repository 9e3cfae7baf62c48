import type { Tool } from '../protocol/mcp.ts'

export const TOOL_NAME = 'mcp'

const USAGE =
  'Call {tool:"server__name",args} at once: a wrong guess runs nothing and lists the tools. Or {search:"words"}. ' +
  'For bulk data or chains, {script}: async JS; await call(tool,args) gives {text,json}; you see only its return'

const ALWAYS = ['search', 'server', 'describe', 'tool', 'script']
/** Those that an answer may tell the model to send. */
const ON_ADVICE = ['more', 'grep', 'afterReset', 'connect', 'instructions', 'resource', 'prompt', 'only']

/**
 * The one tool that the model sees. It depends on the servers' names alone, so the prompt cache holds.
 * A host that keeps schemas open needs only the parameters of a first call.
 */
export function defineTool(serverNames: readonly string[], keepsSchemas = false): Tool {
  const strings = (keepsSchemas ? ALWAYS : [...ALWAYS, ...ON_ADVICE]).map((name) => [
    name,
    { type: 'string' },
  ])
  return {
    name: TOOL_NAME,
    description: `${introduce(serverNames)} ${USAGE}`,
    inputSchema: {
      type: 'object',
      properties: {
        ...Object.fromEntries(strings),
        args: { type: 'object', additionalProperties: true },
        ...(!keepsSchemas && { offset: { type: 'integer' } }),
      },
      additionalProperties: true,
    },
  }
}

export function introduce(serverNames: readonly string[]): string {
  return `Use the tools of MCP servers: ${serverNames.join(', ') || '(none configured)'}.`
}
