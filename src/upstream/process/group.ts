// What ends with a server: its process group. A daemon has left the group on purpose, and is the user's.
// A browser has left it too, but its server closes it, and it exits by itself when the server's pipe to it breaks.
import type { ChildProcess } from 'node:child_process'
import { sleep } from '../../support/time.ts'

/** Between SIGTERM and SIGKILL when we must be quick. Claude Code kills us 500 ms after its first signal. */
export const HURRIED_GRACE_MS = 150

const POLL_MS = 10
/** A zombie that nobody reaps stays in its group for good. */
const KILLED_WAIT_MS = 100

/** A started process and its helpers, as the system lets us end them. */
export interface Group {
  /** Resolves when they are gone. The grace may shrink meanwhile. */
  end(graceMs: () => number): Promise<void>
  /** A command that ends them if its stdin closes before a line has come. */
  watchdog?: [command: string, ...args: string[]]
}

const WATCHDOG = `read _ && exit; kill -s TERM -- "-$0" || exit; sleep ${HURRIED_GRACE_MS / 1000}; kill -s KILL -- "-$0"`

/** `leader` was spawned detached, and so its id names the group. */
export function processGroup(leader: ChildProcess): Group {
  const id = leader.pid as number
  return {
    watchdog: ['/bin/sh', '-c', WATCHDOG, String(id)],
    async end(graceMs) {
      if (!signalGroup(id, 'SIGTERM')) return
      await untilEmpty(id, graceMs)
      if (signalGroup(id, 'SIGKILL')) await untilEmpty(id, () => KILLED_WAIT_MS)
    },
  }
}

async function untilEmpty(id: number, limitMs: () => number): Promise<void> {
  const start = performance.now()
  // Most servers are gone within 2 ms.
  for (let pollMs = 1; signalGroup(id, 0) && performance.now() - start < limitMs(); pollMs++)
    await sleep(Math.min(pollMs, POLL_MS))
}

/** Tells whether the group has a member. */
function signalGroup(id: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-id, signal)
  } catch {
    return false
  }
}
