import { isDeepStrictEqual } from 'node:util'
import type { Entry, Root } from './cordis.ts'
import { serverNameOf } from './match.ts'

type Tools = readonly { name: string }[]

export interface ToolChanges {
  added: string[]
  removed: string[]
  changed: string[]
}

/** A call to a server has this name in DSH, whether a native row serves it or our gateway does. */
export function isToolOf(serverName: string | undefined, toolName: string): boolean {
  return toolName.startsWith(`mcp__${serverName}__`)
}

export function nativeTools(root: Root, entry: Entry): Tools {
  const serverName = serverNameOf(entry)
  return root.tools.schemas().filter(({ name }) => isToolOf(serverName, name))
}

export function compareTools(before: Tools, after: Tools): ToolChanges {
  const old = new Map(before.map((tool) => [tool.name, tool]))
  const kept = new Set(after.map(({ name }) => name))
  const names = (tools: Tools): string[] => tools.map(({ name }) => name)
  return {
    added: names(after.filter(({ name }) => !old.has(name))),
    removed: names(before.filter(({ name }) => !kept.has(name))),
    changed: names(
      after.filter((tool) => old.has(tool.name) && !isDeepStrictEqual(old.get(tool.name), tool)),
    ),
  }
}
