// Finds a launch's folder and program on disk.
import { statSync } from 'node:fs'
import { resolve } from 'node:path'
import which from 'which'
import { expandHome } from '../support/folders.ts'
import { quote } from '../support/text.ts'
import type { StdioLaunch, Variables } from './types.ts'

/** Kept, since a folder that is deleted under us may be made again, as by a clean checkout. */
const START_FOLDER = currentFolder() ?? '/(deleted working directory)'

export function directoryOf(launch: StdioLaunch): string {
  return resolve(currentFolder() ?? START_FOLDER, expandHome(launch.cwd ?? '.'))
}

/** The file that the launch would run. */
export function findProgram(launch: StdioLaunch, inherited: Variables): string | undefined {
  const command = expandHome(launch.command)
  const place = /[/\\]/.test(command) ? resolve(directoryOf(launch), command) : command
  return which.sync(place, { nothrow: true, path: launch.env.PATH ?? inherited.PATH }) ?? undefined
}

/** Why the launch cannot work, as far as that shows without running it. */
export function launchFault(launch: StdioLaunch, inherited: Variables): string | undefined {
  const directory = directoryOf(launch)
  if (launch.cwd !== undefined && !isDirectory(directory))
    return `the directory ${quote(directory)} does not exist. Create it, or correct cwd.`
  if (findProgram(launch, inherited)) return undefined
  const [program = '', ...rest] = launch.command.split(' ')
  // The rest of a pasted command line may hold a secret.
  if (rest.length > 0) {
    return `the command ${quote(`${program} …`)} was not found. Give only the program as command, and the rest as args.`
  }
  return `the command ${quote(program)} was not found, or is not executable. Install it, or give its full path.`
}

export function isDirectory(path: string): boolean {
  try {
    return statSync(path).isDirectory()
  } catch {
    return false
  }
}

function currentFolder(): string | undefined {
  try {
    return process.cwd()
  } catch {
    // It was deleted.
    return undefined
  }
}
