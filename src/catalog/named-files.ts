// The files that a command line names, any of which may decide what the server offers.
import { readFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { directoryOf, findProgram } from '../config/locate.ts'
import type { StdioLaunch, Variables } from '../config/types.ts'
import { expandHome } from '../support/folders.ts'

const SCRIPT = /\.(?:[cm]?[jt]sx?|py|rb|php|pl|lua|go|jar|dll|exe|ps1|bat|cmd|(?:ba|z)?sh)$/i
/** These change with every use. */
const STORE = /\.(?:db|db3|sqlite3?|duckdb|mdb|log|jsonl|ndjson|pid|lock)$/i

/** `code` is the program and its scripts. `data` is every other argument, whether or not it is a path now. */
export function namedFiles(launch: StdioLaunch, inherited: Variables): { code: string[]; data: string[] } {
  const directory = directoryOf(launch)
  // A shell's `-c` holds a whole command line.
  const words = launch.args.flatMap((arg, at) =>
    launch.args[at - 1] === '-c' ? arg.split(/[\s'";&|]+/) : arg,
  )
  // uv looks for a script in its `--directory`, and Python's server commands take `server.py:object`.
  const moved = words.flatMap((word, at) =>
    words[at - 1] === '--directory' ? word : (/^--directory=(.+)/.exec(word)?.[1] ?? []),
  )
  const scripts = words
    .map((word) => word.replace(/(?<=\.py):\w+$/, ''))
    .filter((word) => SCRIPT.test(word))
    .flatMap((script) => ['.', ...moved].map((folder) => resolve(directory, folder, script)))
  const first = launch.args.find((arg) => !arg.startsWith('-'))
  const entry = first && !/\.\w+$/.test(first) ? entryFiles(resolve(directory, first), launch.command) : []
  const data = words
    // As in `--tools-file=tools.yaml`, and in a container's volume, `./tools.yaml:/app/tools.yaml`.
    .map((word) => word.replace(/^[\w-]+=/, '').replace(/(?<=..):\/.*/, ''))
    .filter((word) => word && !word.startsWith('-') && !SCRIPT.test(word) && !STORE.test(word))
    .map((word) => resolve(directory, expandHome(word)))
  return { code: [findProgram(launch, inherited) ?? '', ...scripts, ...entry], data }
}

/** What an interpreter runs when it is given a path with no extension, which may be a folder. */
function entryFiles(path: string, command: string): string[] {
  if (!/(?:node|bun|tsx)(?:\.exe)?$/.test(command)) return [path, join(path, '__main__.py')]
  try {
    const { main = 'index.js' } = JSON.parse(readFileSync(join(path, 'package.json'), 'utf8'))
    return [resolve(path, main)]
  } catch {
    // It is no package.
    return [path, `${path}.js`, join(path, 'index.js')]
  }
}
