import { nativeServersOf } from '../config/dsh-names.ts'
import { type Entry, phaseOf } from './compat/cordis.ts'
import type { DshContext } from './compat/host.ts'
import { configOf, enabledRows, unboxed } from './compat/rows.ts'

/** What status says about servers that DSH's own client runs. */
export function nativeRowNotes(ctx: DshContext, ourServers: readonly string[]): string[] {
  const names = enabledRows(ctx)
    .filter((row) => !['failed', 'not-loaded'].includes(phaseOf(row as Entry)))
    .flatMap((row) => nativeServersOf(row.options.name, configOf(row), unboxed))
    .map(({ serverName }) => serverName)
    .filter((name) => typeof name === 'string')
  const twice = names.filter((name) => ourServers.includes(name))
  return [
    names.length > 0 &&
      `Native client rows still serve ${names.join(', ')}. They always run, and their tools are in every request.`,
    twice.length > 0 &&
      `${twice.join(', ')} is configured here too. Disable the native row, or it runs twice.`,
  ].filter((note) => note !== false)
}
