import { basename } from 'node:path'
import type { StdioLaunch } from '../../config/types.ts'

/** The package runner that a launch goes through, if it is one that we can take out of the way. */
export function runnerOf({ command, args }: StdioLaunch): 'npx' | 'uvx' | undefined {
  // Windows has no `exec`, by which the server takes the place of what started it.
  if (process.platform === 'win32') return undefined
  const name = basename(command)
  if (name === 'npx' || name === 'uvx') return name
  return name === 'uv' && args[0] === 'tool' && args[1] === 'run' ? 'uvx' : undefined
}
