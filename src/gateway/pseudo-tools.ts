// The tools that stand for a server's resources and prompts in filters and rules.
import { FILTERED_AS, isAllowed } from '../catalog/patterns.ts'
import type { Tool } from '../protocol/mcp.ts'
import type { Backend } from './backend.ts'

// When a resource is read or a prompt is got, filters and the host's rules see a call of one of these.

export const READ_RESOURCE = standIn(FILTERED_AS.resources, 'Read a resource')
export const GET_PROMPT = standIn(FILTERED_AS.prompts, 'Get a prompt')

export function admits({ config }: Backend, tool: Tool): boolean {
  return isAllowed(config, tool.name)
}

export function refuseIfExcluded(backend: Backend, tool: Tool): void {
  if (!admits(backend, tool)) throw new Error(excluded(backend, tool.name))
}

export function excluded({ name }: Backend, tool: string): string {
  return `${tool} is excluded by the config of server "${name}", so nothing ran.`
}

function standIn(name: string, description: string): Tool {
  return { name, description, inputSchema: { type: 'object' }, annotations: { readOnlyHint: true } }
}
