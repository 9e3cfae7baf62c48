import { isAllowed } from '../catalog/patterns.ts'
import type { Tool } from '../wire/mcp.ts'
import type { Backend } from './backend.ts'

// When the model reads a resource or gets a prompt, filters and the host's rules see a call of one of these.

export const READ_RESOURCE = standIn('read_resource', 'Read a resource')
export const GET_PROMPT = standIn('get_prompt', 'Get a prompt')

export function refuseIfExcluded({ name, config }: Backend, tool: Tool): void {
  if (!isAllowed(config, tool.name))
    throw new Error(`${tool.name} is excluded by the config of server "${name}", so nothing ran.`)
}

function standIn(name: string, description: string): Tool {
  return { name, description, inputSchema: { type: 'object' }, annotations: { readOnlyHint: true } }
}
