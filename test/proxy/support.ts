import { LAZY_MCP } from '../support/paths.ts'
import { MODERN_META, type Peer } from '../support/peer.ts'
import { isAlive } from '../support/processes.ts'
import { eventually, expect } from '../support/test.ts'
import type { RunOptions, Workspace } from '../support/workspace.ts'

export const BRIEFLY = ['--idle-timeout', '0.003']

export function wrap(w: Workspace, command: string[], flags: string[] = [], options?: RunOptions) {
  return w.peer([...LAZY_MCP, ...flags, '--', ...command], options)
}

/** One launch that only discovers, and leaves. Gives the tools' names. */
export async function visit(w: Workspace, command: string[], options?: RunOptions, capabilities = {}) {
  const peer = wrap(w, command, [], options)
  await peer.initialize(capabilities)
  const names = await peer.toolNames()
  await peer.close()
  return names
}

/** A wrapper over the scripted server `s`, on a warm catalog, that has listed its tools and runs no process. */
export async function dormant(w: Workspace, behaviour = {}, flags: string[] = []) {
  const command = w.scriptedCommand('s', behaviour)
  await visit(w, command)
  w.write('s.log', '')
  const peer = wrap(w, command, flags)
  await peer.initialize()
  await peer.toolNames()
  return peer
}

export function modern(peer: Peer, method: string, params = {}, id?: unknown) {
  return peer.request(method, { ...params, _meta: MODERN_META }, id)
}

export function untilStopped(w: Workspace, name = 's') {
  return eventually(() => expect(w.starts(name).filter(isAlive)).toEqual([]))
}
