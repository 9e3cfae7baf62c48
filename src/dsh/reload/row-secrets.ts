import { isObject } from '../../support/json.ts'
import { Secrets } from '../../support/secrets.ts'
import { type Entry, stateOf } from '../compat/cordis.ts'
import { configOf, unboxed } from '../compat/rows.ts'

/** The credentials that these rows can read, and so may repeat in an error: their config's and DSH's own. */
export function secretsOfRows(entries: Iterable<Entry>): Secrets {
  const secrets = new Secrets()
  const seen = new Set<unknown>()
  const add = (name: string, setting: unknown): void => {
    const value = unboxed(setting)
    if (typeof value === 'string') secrets.addConfigured(name, value)
    else if (seen.has(value)) return
    seen.add(value)
    if (Array.isArray(value)) {
      secrets.addArguments(value.filter((item) => typeof item === 'string'))
      for (const item of value) add(name, item)
    } else if (isObject(value)) for (const [key, item] of Object.entries(value)) add(key, item)
  }
  for (const entry of entries) add('config', configOf({ fiber: stateOf(entry), options: entry.options }))
  for (const [name, value = ''] of Object.entries(process.env)) secrets.addInherited(name, value)
  return secrets
}
