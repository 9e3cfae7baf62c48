import { checkServer } from '../../config/check.ts'
import { NATIVE_CLIENT, NATIVE_FIELDS, withoutNativeTuning } from '../../config/dsh-names.ts'
import { isExpression } from '../../config/syntax.ts'
import { asMap, getIn } from '../../config-edit/text/values.ts'
import { isObject, type JsonObject } from '../../support/json.ts'
import type { Excuse } from '../plan.ts'
import { asNativeRows } from './managed.ts'
import { groupsOf, type Row } from './rows.ts'

const CARRIED = [...NATIVE_FIELDS, 'startupTimeoutMs']

/** The native client's rows and the manager's servers that are on, or that a `!!js` value may turn on. */
export function nativeRows(rows: Row[]): Row[] {
  return rows
    .flatMap((row) => asNativeRows(row, rows))
    .filter((row) => row.fields.name === NATIVE_CLIENT && !isOff(row))
}

export function isOff(row: Row): boolean {
  return [row, ...groupsOf(row)].some(({ fields }) => fields.disabled && !isExpression(fields.disabled))
}

export function nameOf({ fields }: Row): string {
  const { serverName } = asMap(fields.config)
  return String(typeof serverName === 'string' ? serverName : (fields.id ?? NATIVE_CLIENT))
}

/** The row as one of our servers. A `!!js` switch goes with it. */
export function serverOf({ fields: { config, disabled } }: Row): JsonObject {
  return { ...withoutNativeTuning(asMap(config)), ...(isExpression(disabled) ? { disabled } : {}) }
}

/** Why the row cannot move, as far as its own profile tells. `presets` is the text of the user's agent presets. */
export function whyStay(row: Row, rows: Row[], presets: string[]): Excuse | undefined {
  const { config } = row.fields
  if (!row.insertedAt) return ['plugin-supplied', 'a bundle supplies it']
  if (isExpression(config))
    return [
      'js-expression',
      'its whole config, or whether the manager runs it, is one !!js value. Write that out, and keep !!js for single fields',
      true,
    ]
  if (!isObject(config) || !config.serverName) return ['missing-server-name', 'it has no serverName']
  if (groupsOf(row).some(({ fields }) => fields.disabled || fields.isolate) || row.fields.isolate)
    return ['cannot-work', 'its group decides when, or for whom, it runs', true]
  const credentials = whyNeedsHost(config)
  if (credentials) return ['host-credentials', credentials]
  const server = withoutNativeTuning(config)
  const unknown = Object.keys(server).find((field) => !CARRIED.includes(field))
  if (unknown)
    return [
      'unsupported-field',
      `adopt does not know the field ${unknown}. Correct it, or remove it if the server can do without`,
      true,
    ]
  const problem = checkServer(server).problems.find(({ path }) => !reachesExpression(config, path))
  // With a computed transport, we cannot tell which fields are needed.
  if (problem && !isExpression(config.transport))
    return ['cannot-work', `its ${problem.path[0]} ${problem.message}`, true]
  if (nativeRows(rows).filter((other) => nameOf(other) === nameOf(row)).length > 1)
    return ['duplicate-native', 'another native row has this serverName. Rename or remove one', true]

  const prefix = typeof config.serverName === 'string' ? `mcp__${config.serverName}__` : 'mcp__'
  const filters = [
    ...rows.filter((other) => !isOff(other)).flatMap(({ fields }) => filtersIn(fields.config)),
    ...presets,
  ]
  if (filters.some((filter) => filter.includes(prefix)))
    return [
      'tool-filter',
      "a subagent's toolFilter names its tools, and DSH needs those registered at all times",
    ]
  return undefined
}

/** Versions after 0.2.1 can fill in credentials that only the native client is given. */
function whyNeedsHost(config: JsonObject): string | undefined {
  if (config.oauth) return 'DSH holds its sign-in. To move it, remove oauth, adopt it, and run lazy-mcp login'
  // A `!!js` value may yield a template.
  if (config.expandTemplates && /\$\{|"__jsExpr"/.test(JSON.stringify(withoutNativeTuning(config))))
    return 'DSH fills in its templates. To move it, add it to the servers of mcp-lazy with a !!js value for each, and turn it off here'
  return undefined
}

function reachesExpression(config: JsonObject, path: readonly (string | number)[]): boolean {
  return path.some((_, at) => isExpression(getIn(config, path.slice(0, at + 1))))
}

function filtersIn(value: unknown): string[] {
  if (typeof value !== 'object' || !value) return []
  return Object.entries(value).flatMap(([key, item]) =>
    key === 'toolFilter' ? [JSON.stringify(item)] : filtersIn(item),
  )
}
