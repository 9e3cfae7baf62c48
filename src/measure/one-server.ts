import { resolveConfig } from '../config/resolve.ts'
import type { Config } from '../config/types.ts'
import { UsageError } from '../support/errors.ts'

/** A config of one server, given as a command line. */
export function commandConfig([command, ...args]: string[], serverName = 'server'): Config {
  return resolveConfig({ servers: [{ serverName, command, args }] }, { locate: () => 'the command line' })
}

export function packageConfig(spec: string, args: string[]): Config {
  if (!/^[^-\s]/.test(spec)) throw new UsageError("--npx takes a package first, then the server's arguments.")
  return commandConfig(['npx', '-y', spec, ...args], nameOf(spec))
}

/** What a user would call it, since the name is part of each tool's: `@scope/server-memory@2` is `memory`. */
function nameOf(spec: string): string | undefined {
  const words = spec
    .replace(/(?<=.)@[^/]*$/, '')
    .split(/[/\\]/)
    .map((part) => part.split(/[^A-Za-z0-9]+/).filter((word) => !/^(?:mcp|server|)$/.test(word)))
    .findLast((found) => found.length > 0)
  return words?.join('-').slice(0, 32)
}
