// Windows has no groups to signal. A server that exits at EOF is left to end its own helpers, as in a direct
// connection. One that does not is ended with its descendants, since it may be only a launcher such as npx.cmd.
import { type ChildProcess, execFile } from 'node:child_process'
import { once } from 'node:events'
import { win32 } from 'node:path'
import { powerShell, systemProgram } from '../../support/programs.ts'
import { finishesWithin } from '../../support/time.ts'
import { type Group, HURRIED_GRACE_MS } from './group.ts'

const SCRIPT_TIMEOUT_MS = 10_000
/** The process was made a little before we read the clock. */
const CLOCK_SLACK_MS = 1000

export function windowsGroup(root: ChildProcess): Group {
  const script = endDescendants(root.pid as number, Date.now() - CLOCK_SLACK_MS)
  const hasExited = (): boolean => root.exitCode !== null || root.signalCode !== null
  return {
    // Windows ends our own children with us, which is not enough where the child is only a shell.
    watchdog: win32.basename(root.spawnfile).toLowerCase() === 'cmd.exe' ? watchdog(script) : undefined,
    async end() {
      if (hasExited() || (await finishesWithin(once(root, 'exit'), HURRIED_GRACE_MS).catch(() => true)))
        return
      const [command, ...args] = powerShell(script)
      await new Promise((done) =>
        execFile(command, args, { timeout: SCRIPT_TIMEOUT_MS, windowsHide: true }, done),
      )
      root.kill()
    },
  }
}

/** Windows keeps a dead parent's id, and reuses ids, so only the age tells a true child. */
export function endDescendants(pid: number, bornMs: number): string {
  return `$all = @(Get-CimInstance Win32_Process)
function Stop-Below($id, $born) {
  foreach ($child in $all | Where-Object { $_.ParentProcessId -eq $id -and $_.CreationDate -ge $born }) {
    Stop-Below $child.ProcessId $child.CreationDate
    Stop-Process -Id $child.ProcessId -Force -ErrorAction Ignore
  }
}
Stop-Below ${pid} ([DateTimeOffset]::FromUnixTimeMilliseconds(${bornMs}).LocalDateTime)`
}

/** The outer shell ends with us. The inner one does not, and gives the server 2 s to exit at its EOF. */
function watchdog(script: string): Group['watchdog'] {
  const cmd = systemProgram('cmd.exe')
  return [
    cmd,
    '/d',
    '/c',
    cmd,
    '/d',
    '/c',
    'set',
    '/p',
    '_=',
    '^|^|',
    ...powerShell(`Start-Sleep 2\n${script}`),
  ]
}
