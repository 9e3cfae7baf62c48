import { nativeServersOf, ROW_ID, withoutNativeTuning } from '../config/dsh-names.ts'
import { evaluate, profileRows } from '../config/dsh-profile.ts'
import { resolveConfig } from '../config/resolve.ts'
import type { Config, Path } from '../config/types.ts'
import { isObject } from '../support/json.ts'

/** A DSH profile's servers as they would be after adoption: ours, if we are installed, and the native rows'. */
export function wholeProfileConfig(profile: string): Config {
  const rows = profileRows(profile).filter(({ disabled }) => !evaluate(disabled))
  const written = evaluate(rows.find(({ id }) => id === ROW_ID)?.config)
  const ours = resolveConfig(written, { locate: () => `profile ${profile}, row ${ROW_ID}` })

  const nativeRows = rows.flatMap(({ id, name, config }) =>
    nativeServersOf(name, evaluate(config)).map((server) => ({ id, server })),
  )
  const native = resolveConfig(
    {
      directTools: isObject(written) ? written.directTools : undefined,
      servers: nativeRows.map(({ server }) => withoutNativeTuning(server)),
    },
    { locate: ([, at]: Path) => `profile ${profile}, row ${nativeRows[Number(at)]?.id}` },
  )
  const taken = new Set(ours.servers.map(({ name }) => name))
  const notes = native.servers.map(({ name }) =>
    taken.has(name)
      ? `${name} is in row ${ROW_ID} and in a native row. It is counted once, as in row ${ROW_ID}.`
      : `${name} is still served by a native row. It is counted as if it were adopted.`,
  )
  return {
    ...ours,
    servers: [...ours.servers, ...native.servers.filter(({ name }) => !taken.has(name))],
    inactive: [...ours.inactive, ...native.inactive],
    warnings: [...ours.warnings, ...notes],
  }
}
