// Windows has no groups to signal. A server that exits at EOF is left to end its own helpers, as in a direct
// connection. One that does not is ended with its descendants, since it may be only a launcher such as npx.cmd.
import { type ChildProcess, execFile } from 'node:child_process'
import { once } from 'node:events'
import { win32 } from 'node:path'
import { powerShell, systemProgram } from '../../support/programs.ts'
import { finishesWithin } from '../../support/time.ts'
import { type Group, HURRIED_GRACE_MS } from './group.ts'

const TASKKILL_TIMEOUT_MS = 10_000
/** The process was made a little before we read the clock. */
const CLOCK_SLACK_MS = 1000

export function windowsGroup(root: ChildProcess): Group {
  const script = endOrphans(root.pid as number, Date.now() - CLOCK_SLACK_MS)
  const hasExited = (): boolean => root.exitCode !== null || root.signalCode !== null
  return {
    // Windows ends our own children with us, which is not enough where the child is only a shell.
    watchdog: win32.basename(root.spawnfile).toLowerCase() === 'cmd.exe' ? watchdog(script) : undefined,
    async end() {
      if (hasExited() || (await finishesWithin(once(root, 'exit'), HURRIED_GRACE_MS).catch(() => true)))
        return
      const [command, args] = [systemProgram('taskkill.exe'), ['/pid', String(root.pid), '/t', '/f']]
      await new Promise((done) =>
        execFile(command, args, { timeout: TASKKILL_TIMEOUT_MS, windowsHide: true }, done),
      )
      root.kill()
    },
  }
}

/**
 * Gives the server 2 s to exit at its EOF, and then ends what is left below a shell that has gone, which taskkill
 * cannot. Windows keeps a dead parent's id, and reuses ids, so only the age tells a true child.
 */
function endOrphans(pid: number, bornMs: number): string {
  return `$died = (Get-Process -Id $PID).StartTime
Start-Sleep 2
$all = @(Get-CimInstance Win32_Process)
function Stop-Below($id, $from, $to) {
  foreach ($child in $all | Where-Object { $_.ParentProcessId -eq $id -and $_.CreationDate -ge $from -and $_.CreationDate -lt $to }) {
    Stop-Below $child.ProcessId $child.CreationDate (Get-Date)
    Stop-Process -Id $child.ProcessId -Force -ErrorAction Ignore
  }
}
Stop-Below ${pid} ([DateTimeOffset]::FromUnixTimeMilliseconds(${bornMs}).LocalDateTime) $died`
}

/** The outer shell ends with us. The inner one does not, and runs the script if it reads no line. */
function watchdog(script: string): Group['watchdog'] {
  const cmd = systemProgram('cmd.exe')
  return [cmd, '/d', '/c', cmd, '/d', '/c', 'set', '/p', '_=', '^|^|', ...powerShell(script)]
}
