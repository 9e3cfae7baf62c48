import { mapStrings } from '../support/json.ts'
import type { Secrets } from '../support/secrets.ts'
import type { Offer } from '../wire/mcp.ts'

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
export function withoutSecrets(offer: Offer, secrets: Secrets): Offer {
  const json = JSON.stringify(offer)
  if (secrets.maskCertain(json) === json) return offer
  return mapStrings(offer, (text, key) =>
    MACHINE_READ.has(key) && !(SHOWN_VALUES.has(key) && text.length >= STRONG_SECRET_LENGTH)
      ? text
      : secrets.maskCertain(text),
  )
}
