import { execFile } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { promisify } from 'node:util'
import { powerShell } from '../support/programs.ts'
import { sum } from './cost.ts'

interface ProcessRow {
  pid: number
  parent: number
  group: number
  kib: number
}

const QUERY = { timeout: 10_000, maxBuffer: 2 ** 26, windowsHide: true }
const PS = ['/bin/ps', '-A', '-o', 'pid=,ppid=,pgid=,rss=']
/** Windows has no groups. It reuses ids, so a parent that is younger than its child is not its parent. */
const CIM = `$all = @(Get-CimInstance Win32_Process); $born = @{}
foreach ($one in $all) { $born[$one.ProcessId] = $one.CreationDate }
foreach ($one in $all) {
  $parent = if ($born[$one.ParentProcessId] -le $one.CreationDate) { $one.ParentProcessId } else { 0 }
  '{0} {1} 0 {2}' -f $one.ProcessId, $parent, [long]($one.WorkingSetSize / 1024)
}`

/** The resident bytes of a process, its group and their descendants, or null if the system does not tell. */
export async function residentBytes(root: number): Promise<number | null> {
  const rows = await listProcesses().catch(() => [])
  const members = new Set(rows.filter(({ pid, group }) => pid === root || group === root))
  // A set's loop also visits what is added during it.
  for (const member of members) for (const row of rows) if (row.parent === member.pid) members.add(row)
  return sum([...members].map(({ kib }) => kib)) * 1024 || null
}

/** A Linux container may have no `ps`. */
async function listProcesses(): Promise<ProcessRow[]> {
  if (process.platform === 'linux')
    return readdirSync('/proc').flatMap((name) => (/^\d+$/.test(name) ? fromProc(name) : []))
  const [command = '', ...args] = process.platform === 'win32' ? powerShell(CIM) : PS
  const { stdout } = await promisify(execFile)(command, args, QUERY)
  return stdout.split('\n').map((line) => {
    const [pid = 0, parent = 0, group = 0, kib = 0] = line.trim().split(/\s+/).map(Number)
    return { pid, parent, group, kib }
  })
}

/** See proc_pid_status(5). */
function fromProc(pid: string): ProcessRow[] {
  try {
    const status = readFileSync(`/proc/${pid}/status`, 'utf8')
    const field = (name: string): number =>
      Number(new RegExp(`^${name}:\\s*(\\d+)`, 'm').exec(status)?.[1] ?? 0)
    return [{ pid: Number(pid), parent: field('PPid'), group: field('NSpgid'), kib: field('VmRSS') }]
  } catch {
    // The process ended while we looked.
    return []
  }
}
