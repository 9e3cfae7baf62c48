import { spawn } from 'node:child_process'
import { createRequire } from 'node:module'
import { parse } from 'node:path'
import type { Tree } from './table.ts'

/** A shell waits in about 1 MiB, where Node would take 40. Its own kill covers a reaper that was uninstalled. */
const WAIT_THEN_REAP = 'read _; "$@" </dev/null || kill -s KILL -- "-$0"'

/**
 * Leaves a process that ends the tree if we die without doing so, as under SIGKILL. It learns of that from its
 * stdin closing. Returns the function that dismisses it.
 */
export function postWatchdog(tree: Tree): () => Promise<void> {
  const reaper = [createRequire(import.meta.filename).resolve('#reaper'), JSON.stringify(tree)]
  const [command, args] =
    process.platform === 'win32'
      ? [process.execPath, reaper]
      : ['/bin/sh', ['-c', WAIT_THEN_REAP, String(tree.pid), process.execPath, ...reaper]]
  const watchdog = spawn(command, args, {
    stdio: ['pipe', 'ignore', 'ignore'],
    // Clients kill our whole process group, and the watchdog must outlive that.
    detached: true,
    windowsHide: true,
    cwd: parse(process.execPath).root,
    env: { ...process.env, NODE_OPTIONS: undefined, ELECTRON_RUN_AS_NODE: '1' },
  })
  const gone = new Promise<void>((resolve) => {
    watchdog.on('close', () => resolve())
    // A system without a shell still runs servers, and still ends them on every stop but SIGKILL.
    watchdog.on('error', () => resolve())
  })
  return () => {
    watchdog.kill('SIGKILL')
    return gone
  }
}
