import { isObject } from '../../support/json.ts'
import { Secrets } from '../../support/secrets.ts'
import { configOf } from '../rows.ts'
import { type Entry, stateOf } from './cordis.ts'

/** Marks a box in which later versions keep a setting that can change without a restart. */
const VOLATILE = Symbol.for('cosmokit.volatile.write')

/** The credentials that these rows can read, and so may repeat in an error: their config's and DSH's own. */
export function secretsOfRows(entries: Iterable<Entry>): Secrets {
  const secrets = new Secrets()
  const seen = new Set<unknown>()
  const add = (name: string, value: unknown): void => {
    if (typeof value === 'string') secrets.addConfigured(name, value)
    else if (seen.has(value)) return
    seen.add(value)
    if (Array.isArray(value)) {
      secrets.addArguments(value.filter((item) => typeof item === 'string'))
      for (const item of value) add(name, item)
    } else if (isObject(value) && VOLATILE in value) add(name, (value.get as () => unknown)())
    else if (isObject(value)) for (const [key, item] of Object.entries(value)) add(key, item)
  }
  for (const entry of entries) add('config', configOf({ fiber: stateOf(entry), options: entry.options }))
  for (const [name, value = ''] of Object.entries(process.env)) secrets.addInherited(name, value)
  return secrets
}
