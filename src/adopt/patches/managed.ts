import { MANAGED_SERVER, managedAsNative, NATIVE_CLIENT, NATIVE_MANAGER } from '../../config/dsh-names.ts'
import { isExpression } from '../../config/syntax.ts'
import { asMap } from '../../config-edit/text/values.ts'
import { isObject } from '../../support/json.ts'
import type { Row } from './rows.ts'

/** The servers that DSH's manager runs, as the native rows that they amount to. Any other row stays as it is. */
export function asNativeRows(row: Row, rows: Row[]): Row[] {
  const { name, config } = row.fields
  if (name === MANAGED_SERVER) {
    const native = isObject(config) && !isExpression(config) ? managedAsNative(config) : config
    // Without its manager, it does not run.
    const manager = rows.findLast(({ fields }) => fields.name === NATIVE_MANAGER)
    const group = manager?.fields.disabled ? manager : row.group
    return [{ ...row, group, fields: { ...row.fields, name: NATIVE_CLIENT, config: native } }]
  }
  if (name !== NATIVE_MANAGER) return [row]
  const { servers } = asMap(config)
  const at = row.setAt.config
  const computed = [config, servers].find(isExpression)
  if (computed) {
    const fields = { ...row.fields, name: NATIVE_CLIENT, config: computed }
    return [{ ...row, fields, insertedAt: at }]
  }
  return Object.entries(asMap(servers)).map(([serverName, entry]) => {
    const { enabled } = asMap(entry)
    const isComputed = [entry, enabled].find(isExpression)
    const native = isComputed ?? managedAsNative({ serverName, ...asMap(entry) })
    return {
      fields: { id: serverName, name: NATIVE_CLIENT, config: native, disabled: enabled === false },
      // The manager's row decides for its servers as a group does.
      group: row,
      insertedAt: at && { draft: at.draft, path: [...at.path, 'config', 'servers', serverName] },
      setAt: {},
      offSwitch: ['enabled', false],
    }
  })
}
