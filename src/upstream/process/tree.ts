import { sleep } from '../../support/time.ts'
import { isAlive, listProcesses, signal, type Tree } from './table.ts'

/** Between SIGTERM and SIGKILL when we must be quick. Claude Code kills us 500 ms after its first signal. */
export const HURRIED_GRACE_MS = 150

const POLL_MS = 10
const MAX_KILL_ROUNDS = 20

/**
 * Finds a tree's living processes: by group, by mark and by descent. No one way is enough, as a browser
 * leaves the group, a daemon loses its parent, and either may clear its environment.
 */
export async function findMembers(tree: Tree, known: Iterable<number> = []): Promise<number[]> {
  const rows = (await listProcesses(tree)).filter(({ pid }) => pid !== process.pid)
  const members = new Set([tree.pid, ...known])
  for (const row of rows) if (row.marked || row.group === tree.pid) members.add(row.pid)
  // A set's loop also visits what is added during it.
  for (const member of members) for (const row of rows) if (row.parent === member) members.add(row.pid)
  return [...members].filter(isAlive)
}

/**
 * Sends SIGTERM to the members that were just found, and SIGKILL to all of the tree that outlasts the grace,
 * which may shrink meanwhile.
 */
export async function endTree(tree: Tree, found: number[], graceMs: () => number): Promise<void> {
  let members = found
  if (members.length === 0) return signalAll(tree, [], 'SIGKILL')
  for (const pid of members) signal(pid, 'SIGTERM')
  const signalledAt = performance.now()
  // Most servers are gone within 2 ms.
  for (let pollMs = 1; members.some(isAlive) && performance.now() - signalledAt < graceMs(); pollMs++)
    await sleep(Math.min(pollMs, POLL_MS))
  for (let round = 0; round < MAX_KILL_ROUNDS; round++) {
    members = await findMembers(tree, members)
    signalAll(tree, members, 'SIGKILL')
    if (members.length === 0) return
    await sleep(POLL_MS)
  }
}

function signalAll(tree: Tree, members: number[], name: NodeJS.Signals): void {
  if (process.platform !== 'win32') signal(-tree.pid, name)
  for (const pid of members) signal(pid, name)
}
