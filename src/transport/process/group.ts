// What ends with a server: its process group, and jobs of its session. A daemon has left both, and is the user's.
// A browser has left it too, but its server closes it, and it exits by itself when the server's pipe to it breaks.
import { type ChildProcess, execFile } from 'node:child_process'
import { programOnPath } from '../../support/programs.ts'
import { finishesWithin, sleep } from '../../support/time.ts'

/** Between SIGTERM and SIGKILL when we must be quick. Claude Code kills us 500 ms after its first signal. */
export const HURRIED_GRACE_MS = 150

const POLL_MS = 10
/** A zombie that nobody reaps stays in its group for good. */
const KILLED_WAIT_MS = 100

/** A started process and its helpers, as the system lets us end them. */
export interface Group {
  /** Resolves when they are gone. The grace may shrink meanwhile. */
  end(graceMs: () => number): Promise<void>
  /** For when something still holds the process's output after `end`, until `closed` resolves. */
  endJobs?(closed: Promise<unknown>, graceMs: number): Promise<void>
  /** A command that ends them if its stdin closes before a line has come. */
  watchdog?: [command: string, ...args: string[]]
}

const WATCHDOG = `read _ && exit
end() { kill -s "$1" -- "-$0"; pkill "-$1" -s "$0"; }
end TERM; sleep ${HURRIED_GRACE_MS / 1000}; end KILL`

/** `leader` was spawned detached, and so its id names the group and the session. */
export function processGroup(leader: ChildProcess): Group {
  const id = leader.pid as number
  return {
    watchdog: ['/bin/sh', '-c', WATCHDOG, String(id)],
    async end(graceMs) {
      if (!signalGroup(id, 'SIGTERM')) return
      await untilEmpty(id, graceMs)
      if (signalGroup(id, 'SIGKILL')) await untilEmpty(id, () => KILLED_WAIT_MS)
    },
    // `timeout` and a shell with job control give what they run a group of its own, and that may be the server.
    async endJobs(closed, graceMs) {
      if (!(await signalSession(id, 'TERM'))) return
      await finishesWithin(closed, graceMs)
      await signalSession(id, 'KILL')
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

function signalSession(id: number, signal: 'TERM' | 'KILL'): Promise<boolean> {
  const pkill = programOnPath('pkill')
  return new Promise((resolve) => {
    if (pkill)
      execFile(pkill, [`-${signal}`, '-s', String(id)], { timeout: 2000 }, (error) => resolve(!error))
    else resolve(false)
  })
}
