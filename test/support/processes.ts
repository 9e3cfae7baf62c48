import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'

/** A zombie counts as gone. */
export function isAlive(pid: number) {
  try {
    if (process.platform !== 'linux') return process.kill(pid, 0)
    return !/^State:\s*Z/m.test(readFileSync(`/proc/${pid}/status`, 'utf8'))
  } catch {
    return false
  }
}

export interface Usage {
  pid: number
  mib: number
  command: string
}

/** A process and all below it, with resident memory. The first is the process itself. */
export function processTree(root: number): Usage[] {
  const rows = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,rss=,command='], { encoding: 'utf8' })
    .trim()
    .split('\n')
    .map((line) => /(\d+)\s+(\d+)\s+(\d+)\s+(.*)/.exec(line)!)
    .map(([, pid, parent, kib, command]) => ({ pid: +pid, parent: +parent, mib: +kib / 1024, command }))
  const tree = rows.filter(({ pid }) => pid === root)
  for (const member of tree) tree.push(...rows.filter(({ parent }) => parent === member.pid))
  return tree
}

export function totalMib(processes: Usage[]) {
  return processes.reduce((sum, { mib }) => sum + mib, 0)
}
