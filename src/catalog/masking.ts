import { parseExact, stringifyExact } from '../protocol/digits.ts'
import { mapStrings } from '../support/json.ts'
import type { Secrets } from '../support/secrets.ts'
import type { Answers } from './listing.ts'

/** A weak password such as "postgres" may also be part of a name, which a call must get right. */
const MACHINE_READ = new Set([
  'name',
  'enum',
  'const',
  'required',
  'type',
  '$ref',
  'pattern',
  'format',
  'era',
  'uri',
  'uriTemplate',
])

/** The model reads these as they are, so a long secret in one is hidden all the same. */
const SHOWN_VALUES = new Set(['enum', 'const', 'pattern'])
const STRONG_SECRET_LENGTH = 16

/** What the model may read of a server's lists. */
export function withoutSecrets<Lists>(lists: Lists, secrets: Secrets): Lists {
  const json = JSON.stringify(lists)
  if (secrets.maskCertain(json) === json) return lists
  return mapStrings(lists, (text, key) =>
    MACHINE_READ.has(key) && !(SHOWN_VALUES.has(key) && text.length >= STRONG_SECRET_LENGTH)
      ? text
      : secrets.maskCertain(text),
  )
}

/** The record as JSON for the cache. A secret that only a start reveals is masked, or else its answer is left out. */
export function storable(record: Answers, secrets: Secrets): string {
  const entries = Object.entries(record).map(([key, outcome]) => {
    if (!secrets.isUnconcealable(outcome?.result ?? outcome?.error ?? '')) return [key, outcome]
    const result = outcome?.result && stringifyExact(withoutSecrets(parseExact(outcome.result), secrets))
    return [key, result && !secrets.isUnconcealable(result, STRONG_SECRET_LENGTH) ? { result } : undefined]
  })
  return JSON.stringify(Object.fromEntries(entries))
}
