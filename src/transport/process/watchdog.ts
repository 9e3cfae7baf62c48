import { spawn } from 'node:child_process'
import { tmpdir } from 'node:os'
import { parse } from 'node:path'
import type { Group } from './group.ts'

/**
 * Leaves a shell that ends the group if we die without doing so, as under SIGKILL. It needs no file of ours and no
 * Node, so it works after an upgrade too. Returns the function that dismisses it.
 */
export function postWatchdog(group: Group): () => Promise<void> {
  if (!group.watchdog) return async () => {}
  const [command, ...args] = group.watchdog
  const watchdog = spawn(command, args, {
    stdio: ['pipe', 'ignore', 'ignore'],
    // Clients kill our whole process group, and the watchdog must outlive that.
    detached: process.platform !== 'win32',
    windowsHide: true,
    cwd: parse(tmpdir()).root,
  })
  const gone = new Promise<void>((resolve) => {
    watchdog.on('close', () => resolve())
    // A system without a shell still runs servers, and still ends them on every stop but SIGKILL.
    watchdog.on('error', () => resolve())
  })
  // Without a descriptor to spare there is no pipe, and a watchdog that was killed has a broken one.
  watchdog.stdin?.on('error', () => {})
  return () => {
    watchdog.stdin?.end('done\n')
    return gone
  }
}
