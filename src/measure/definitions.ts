import type { Catalog } from '../catalog/catalog.ts'
import { nativeName } from '../catalog/names.ts'
import { stringifyExact } from '../protocol/digits.ts'
import type { Tool } from '../protocol/mcp.ts'

export type NamedTools = readonly { name: string; tool: Tool }[]

/** Tools as a model gets them: the JSON `{name, description, parameters}` of each. */
export function definitionsOf(tools: NamedTools): string {
  const definitions = tools.map(({ name, tool }) =>
    stringifyExact({ name, description: tool.description ?? '', parameters: tool.inputSchema }),
  )
  return definitions.join('')
}

/** A server's tools in a native client, which has no filters. */
export function nativeToolsOf({ name, lists }: Catalog): NamedTools {
  return lists.tools.map((tool) => ({ name: nativeName(name, tool.name), tool }))
}
