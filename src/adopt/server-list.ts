import { listEntries } from '../config/entries.ts'
import { isExpression } from '../config/syntax.ts'
import type { Path } from '../config/types.ts'
import type { Draft } from '../config-edit/draft.ts'
import { asMap, getIn, isSame } from '../config-edit/text/values.ts'
import { isObject, type JsonObject } from '../support/json.ts'
import type { Plan } from './plan.ts'
import type { Step } from './undo/record.ts'
import { addItem, setValue } from './undo/steps.ts'

// The servers of one of our configs: a whole file, or the `config` of our row in DSH.

/** The entry of that name, as it was written. */
export function findServer(config: unknown, name: unknown): JsonObject | undefined {
  // Reading an entry is slow, and each server that moves would read all those before it.
  const mayMatch = (item: unknown): boolean => isSame(asMap(item).serverName ?? name, name)
  const { servers } = asMap(config)
  const narrowed = { ...asMap(config), servers: Array.isArray(servers) ? servers.filter(mayMatch) : servers }
  const found = listEntries(narrowed).entries.find(({ fields }) => isSame(fields.serverName, name))
  return found && { serverName: name, ...asMap(getIn(narrowed, found.path)) }
}

/** Whether servers can be added without evaluating anything. */
export function canAddServers(config: unknown): boolean {
  return config == null || (isObject(config) && !isExpression(config) && listKey(config) !== undefined)
}

/** Adds the server, unless a run that was cut short has done so. */
export function addServer(plan: Plan, draft: Draft, path: Path, server: JsonObject): Step[] {
  if (findServer(draft.get(path), server.serverName)) return []
  if (draft.get(path) == null) plan.shared.push(setValue(draft, path, {}))
  const list = [...path, listKey(asMap(draft.get(path))) ?? 'servers']
  if (draft.get(list) == null) plan.shared.push(setValue(draft, list, []))
  return [addItem(draft, list, server)]
}

/** Both keys are read, so a list can stand beside a map of servers. */
function listKey(config: JsonObject): string | undefined {
  if (isExpression(config.servers)) return undefined
  return ['servers', 'mcpServers'].find((key) => config[key] == null || Array.isArray(config[key]))
}
