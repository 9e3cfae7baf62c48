import { execFile } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { promisify } from 'node:util'

/** A server's process, and what tells its descendants from all others. */
export interface Tree {
  pid: number
  /** Stands in the environment of the process, and so in that of its descendants. */
  mark: string
  /** No descendant is older. The unit is the system's own. */
  born: number
}

export interface ProcessRow {
  pid: number
  parent: number
  group?: number
  marked?: boolean
}

export function birthOf(pid: number): number {
  if (process.platform === 'win32') return Date.now() - 1000
  return readStat(pid)?.born ?? 0
}

/** The living processes that could belong to the tree. */
export async function listProcesses(tree: Tree): Promise<ProcessRow[]> {
  try {
    if (process.platform === 'linux') return listFromProc(tree)
    return await (process.platform === 'win32' ? listFromCim(tree) : listFromPs(tree))
  } catch {
    // Without a table, the process and its group are still signalled.
    return []
  }
}

export function isAlive(pid: number): boolean {
  if (process.platform === 'linux') return readStat(pid) !== undefined
  return signal(pid, 0)
}

/** Tells whether the signal was delivered. A negative id is a process group. */
export function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name)
  } catch {
    return false
  }
}

function listFromProc({ mark, born }: Tree): ProcessRow[] {
  return readdirSync('/proc').flatMap((name) => {
    const row = /^\d+$/.test(name) ? readStat(Number(name)) : undefined
    return row && row.born >= born ? [{ ...row, marked: readProc(row.pid, 'environ').includes(mark) }] : []
  })
}

/** See proc_pid_stat(5). A zombie counts as gone. */
function readStat(pid: number): (ProcessRow & { born: number }) | undefined {
  const stat = readProc(pid, 'stat')
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ')
  if (!stat || fields[0] === 'Z') return undefined
  return { pid, parent: Number(fields[1]), group: Number(fields[2]), born: Number(fields[19]) }
}

function readProc(pid: number, file: string): string {
  try {
    // Only UTF-8 has a fast path, with no 64 KiB buffer for each file of unknown size.
    return readFileSync(`/proc/${pid}/${file}`, 'utf8')
  } catch {
    // The process has ended, or is another user's.
    return ''
  }
}

async function listFromPs({ mark }: Tree): Promise<ProcessRow[]> {
  const withEnvironment = process.platform === 'darwin' ? '-E' : '-e'
  const lines = await run('/bin/ps', ['-A', '-ww', withEnvironment, '-o', 'pid=,ppid=,pgid=,command='])
  // The reaper has the mark among its arguments, but not in this form.
  const variable = new RegExp(`LAZY_MCP_TREE=\\S*${mark}`)
  return lines.map((line) => {
    const [pid = 0, parent = 0, group] = line.trim().split(/\s+/, 3).map(Number)
    return { pid, parent, group, marked: variable.test(line) }
  })
}

/** Windows keeps a dead parent's id, and reuses ids, so only the age tells a true child. */
async function listFromCim({ born }: Tree): Promise<ProcessRow[]> {
  const script =
    `$since = [DateTimeOffset]::FromUnixTimeMilliseconds(${born}).LocalDateTime; ` +
    'Get-CimInstance Win32_Process | Where-Object { $_.CreationDate -ge $since } | ' +
    "ForEach-Object { '{0} {1}' -f $_.ProcessId, $_.ParentProcessId }"
  const lines = await run('powershell.exe', ['-NoProfile', '-NonInteractive', '-Command', script])
  return lines.map((line) => {
    const [pid = 0, parent = 0] = line.split(' ').map(Number)
    return { pid, parent }
  })
}

async function run(command: string, args: string[]): Promise<string[]> {
  const { stdout } = await promisify(execFile)(command, args, { maxBuffer: 2 ** 26, windowsHide: true })
  return stdout.split('\n').filter((line) => /^\s*[1-9]\d* /.test(line))
}
