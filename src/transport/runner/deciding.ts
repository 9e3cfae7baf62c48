import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { makeTemporaryFolder } from '../../support/temporary-folder.ts'
import type { Command } from '../process/child.ts'
import type { Choice } from './choices.ts'

export interface Plan extends Command {
  /** Called once the server has spoken or ended. */
  settle?(): void
}

export type Written = Command & { cwd: string }

/** Shell code that reads a choice from the file `$0`. The prefix keeps the server's own variables intact. */
export const READ_CHOICE =
  'for lazy_mcp_field in program path cwd runner; do IFS= read -r "lazy_mcp_$lazy_mcp_field"; done <"$0"'

/**
 * Starts a shell script that has the runner write its choice to the file `$0`, one field to a line, and then
 * becomes the server. The runner has gone by then. `argsFor` gives the script's arguments.
 */
export function letRunnerDecide(
  written: Written,
  script: string,
  argsFor: (file: string) => string[],
  onChoice: (choice: Choice) => void,
): Plan {
  const folder = makeTemporaryFolder()
  const file = join(folder.path, 'choice')
  return {
    ...written,
    command: '/bin/sh',
    args: ['-c', script, file, ...argsFor(file)],
    settle() {
      const [program, path, cwd, runner] = existsSync(file) ? readFileSync(file, 'utf8').split('\n') : []
      if (program && path && cwd) onChoice({ program, path, cwd, runner })
      folder.remove()
    },
  }
}
