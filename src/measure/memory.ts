import { execFile } from 'node:child_process'
import { readFile } from 'node:fs/promises'
import { promisify } from 'node:util'
import type { Tree } from '../upstream/process/table.ts'
import { findMembers } from '../upstream/process/tree.ts'
import { sum } from './cost.ts'

const QUERY = { timeout: 10_000, windowsHide: true }

/** The resident bytes of a process and its descendants, or null if the system does not tell. */
export async function residentBytes(tree: Tree): Promise<number | null> {
  const pids = await findMembers(tree)
  const sizes = await (process.platform === 'linux' ? Promise.all(pids.map(fromProc)) : fromProgram(pids))
  return sum(sizes) || null
}

async function fromProc(pid: number): Promise<number> {
  // A process may end while we look.
  const status = await readFile(`/proc/${pid}/status`, 'latin1').catch(() => '')
  return Number(/^VmRSS:\s*(\d+) kB/m.exec(status)?.[1] ?? 0) * 1024
}

async function fromProgram(pids: number[]): Promise<number[]> {
  const script = `(Get-Process -Id ${pids} -ErrorAction Ignore).WorkingSet64; exit 0`
  const [command, args, unit]: [string, string[], number] =
    process.platform === 'win32'
      ? ['powershell.exe', ['-NoProfile', '-NonInteractive', '-Command', script], 1]
      : ['/bin/ps', ['-o', 'rss=', '-p', pids.join()], 1024]
  const { stdout } = await promisify(execFile)(command, args, QUERY).catch(() => ({ stdout: '' }))
  return (stdout.match(/\d+/g) ?? []).map((size) => Number(size) * unit)
}
