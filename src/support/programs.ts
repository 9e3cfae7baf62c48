// Windows looks for a bare name in the working directory first, which may be a stranger's project.
// So each program that we choose ourselves is started by its full path.
import { delimiter, isAbsolute, join, win32 } from 'node:path'
import which from 'which'

/** The program of this name in one of PATH's absolute folders. A path is taken as it is. */
export function programOnPath(name: string, path = process.env.PATH ?? ''): string | undefined {
  if (/[/\\]/.test(name)) return name
  const folders = path.split(delimiter).map((folder) => folder.replace(/^"(.*)"$/, '$1'))
  for (const folder of folders.filter(isAbsolute)) {
    const found = which.sync(join(folder, name), { nothrow: true })
    if (found) return found
  }
  return undefined
}

/** One of the programs that Windows ships. */
export function systemProgram(name: string): string {
  return win32.join(process.env.SystemRoot || 'C:\\Windows', 'System32', name)
}

/** The command line that runs a PowerShell script. It is encoded, so that no quoting can change it. */
export function powerShell(script: string): [command: string, ...args: string[]] {
  const encoded = Buffer.from(script, 'utf16le').toString('base64')
  const program = systemProgram('WindowsPowerShell\\v1.0\\powershell.exe')
  return [program, '-NoProfile', '-NonInteractive', '-EncodedCommand', encoded]
}
