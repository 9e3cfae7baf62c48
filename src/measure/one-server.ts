import { nameOfPackage } from '../config/package-name.ts'
import { resolveConfig } from '../config/resolve.ts'
import type { Config } from '../config/types.ts'
import { UsageError } from '../support/errors.ts'

/** A config of one server, given as a command line. */
export function commandConfig([command, ...args]: string[], serverName = 'server'): Config {
  return resolveConfig({ servers: [{ serverName, command, args }] }, { locate: () => 'the command line' })
}

export function packageConfig(spec: string, args: string[]): Config {
  if (!/^[^-\s]/.test(spec)) throw new UsageError("--npx takes a package first, then the server's arguments.")
  return commandConfig(['npx', '-y', spec, ...args], nameOfPackage(spec))
}
