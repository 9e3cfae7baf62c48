import { isDeepStrictEqual } from 'node:util'
import type { Entry, Root, Tool } from '../compat/cordis.ts'
import type { Agent, DshContext } from '../compat/host.ts'
import { registeredTools } from '../compat/registry.ts'
import { gatewayOf } from '../live-gateway.ts'
import { entriesOf } from './entries.ts'
import { candidatesOf, serverNameOf } from './match.ts'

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

/** The tools of a preset's row are seen only by the agents that have that preset. */
export function nativeTools(root: Root, entry: Entry, agent: Agent | undefined): Tools {
  const own = serverNameOf(entry) ?? ''
  // The tools of a server `a__b` begin as those of `a` do.
  const longer = candidatesOf(entriesOf(root), gatewayOf(root as unknown as DshContext)).filter(
    ({ serverName = '', isOff }) => !isOff && serverName.length > own.length,
  )
  const isOwn = ({ name }: Tool): boolean =>
    isToolOf(own, name) && !longer.some(({ serverName }) => isToolOf(serverName, name))
  const seenBy = (viewer?: Agent): Tools =>
    registeredTools(root, viewer)
      .filter(isOwn)
      .map(({ name, description, parameters }) => ({ name, description, parameters }))
  const global = seenBy()
  return global.length > 0 ? global : seenBy(agent)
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
