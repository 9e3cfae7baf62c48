import type { ListKind } from './mcp.ts'
import type { Outcome } from './outcome.ts'
import { fieldsOf, itemsOf } from './spans.ts'

export interface List {
  method: string
  /** The field of the result that holds the items. */
  field: string
  /** Names the capability, and the notification of a change. */
  kind: ListKind
}

export const TOOLS: List = { method: 'tools/list', field: 'tools', kind: 'tools' }
export const PROMPTS: List = { method: 'prompts/list', field: 'prompts', kind: 'prompts' }
export const RESOURCES: List = { method: 'resources/list', field: 'resources', kind: 'resources' }
export const TEMPLATES: List = {
  method: 'resources/templates/list',
  field: 'resourceTemplates',
  kind: 'resources',
}

export const LISTS: readonly List[] = [TOOLS, PROMPTS, RESOURCES, TEMPLATES]

/** What a list holds, whatever its order and cache hints. Undefined for an answer that is no list. */
export function contentsOf(list: List, outcome: Outcome | undefined): string | undefined {
  const items = fieldsOf(outcome?.result ?? '').get(list.field)
  return items?.startsWith('[') ? itemsOf(items).sort().join() : undefined
}
