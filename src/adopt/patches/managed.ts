import { NATIVE_MANAGER, ROW_ID } from '../../config/dsh-names.ts'
import { isExpression } from '../../config/syntax.ts'
import type { Plan } from '../plan.ts'
import { asMap } from '../text/values.ts'
import { isOff } from './native.ts'
import type { Profile } from './profiles.ts'
import { composeRows } from './rows.ts'

/** Names the servers that the manager of later versions runs. DSH's settings page edits those, so they stay. */
export function reportManaged(plan: Plan, { bundled, layers }: Profile, seen: Set<string>): void {
  for (const row of composeRows(bundled, layers)) {
    const { servers } = asMap(row.fields.config)
    if (row.fields.name !== NATIVE_MANAGER || isOff(row) || isExpression(servers)) continue
    const { file } = row.setAt.config?.draft ?? layers[0]
    for (const [server, entry] of Object.entries(asMap(servers))) {
      const key = JSON.stringify([file, server])
      if (asMap(entry).enabled === false || seen.has(key) || !plan.wants(server)) continue
      seen.add(key)
      const fix = `To move it, add it to the servers of ${ROW_ID}, and turn it off in DSH's settings`
      plan.skip({ client: 'dsh', server, file }, 'managed', `DSH's server manager runs it. ${fix}`)
    }
  }
}
