import * as v from 'valibot'
import { amount, choice, flag, word } from '../../config/fields.ts'
import { isObject } from '../../support/json.ts'
import { logToStderr } from '../../support/product.ts'
import { quote } from '../../support/text.ts'
import { MODES, type Mode, ROW_ID } from './definition.ts'

export interface Settings {
  approval: boolean
  /** The longest wait for calls in flight, and for each import, disposal and apply. */
  timeoutMs: number
}

export interface Request {
  name: string
  mode: Mode
  dry_run: boolean
}

const SETTINGS = { approval: flag, timeoutMs: amount('milliseconds', 1) }
const PARAMETERS = { name: word, mode: v.nullish(choice(MODES), 'auto'), dry_run: v.nullish(flag, false) }

/** A wrong setting is logged and keeps its default, as a throw would stop DSH from booting. */
export function readSettings(raw: unknown): Settings {
  const settings: Settings = { approval: true, timeoutMs: 30_000 }
  for (const [name, value] of Object.entries(isObject(raw) ? raw : {})) {
    const parsed = Object.hasOwn(SETTINGS, name)
      ? v.safeParse(SETTINGS[name as keyof Settings], value)
      : undefined
    const fault = parsed?.issues?.[0].message ?? `is not one of ${Object.keys(SETTINGS).join(', ')}`
    if (parsed?.success) Object.assign(settings, { [name]: parsed.output })
    else logToStderr(`row ${ROW_ID}: ${quote(name)} ${fault}. It is ignored.`)
  }
  return settings
}

export function readRequest(args: unknown): Request {
  const given = isObject(args) ? args : {}
  // A misspelt dry_run must not reload.
  const unknown = Object.keys(given).find((name) => !Object.hasOwn(PARAMETERS, name))
  if (unknown) throw new Error(`${quote(unknown)} is not a parameter. Use name, mode and dry_run.`)
  const parsed = v.safeParse(v.object(PARAMETERS), given)
  if (parsed.success) return parsed.output
  const field = v.getDotPath(parsed.issues[0])
  if (field === 'name') throw new Error('"name" is blank. Give an entry id, a module name or a server name.')
  throw new Error(`"${field}" ${parsed.issues[0].message}.`)
}
