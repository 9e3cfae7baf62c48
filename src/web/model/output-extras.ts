import * as v from 'valibot'
import { FORMATS } from '../../clients/formats/index.ts'
import type { ClientName } from '../../clients/names.ts'
import { amount, flag, names } from '../../config/fields.ts'
import { isSame } from '../../config-edit/text/values.ts'
import { LOCAL_FIELDS, REMOTE_FIELDS } from '../../dashboard/form/form-fields.ts'
import { mapTexts } from '../../dashboard/form/references.ts'
import { t } from '../../dashboard/language.ts'
import { isObject, type JsonObject } from '../../support/json.ts'
import { type Entry, nameOf } from './entry.ts'
import { readClientEntry } from './paste-client.ts'
import type { Remarks } from './remarks.ts'

const LAUNCH_FIELDS = ['serverName', 'transport', ...LOCAL_FIELDS, ...REMOTE_FIELDS]
const SHORT_FORMS = { includeTools: names, excludeTools: names, toolCallTimeoutMs: amount('milliseconds') }

export interface Writing {
  client: ClientName
  entry: Entry
  /** The entry as in our config file, with its secrets as references. */
  server: JsonObject
  remarks: Remarks
  /** Gives text in the client's syntax. */
  write(value: unknown): string
}

/** Adds to a client's `launch` all else that the client can hold, and names the rest. */
export function withExtras(launch: JsonObject, writing: Writing): JsonObject {
  const { client, entry, remarks, write } = writing
  const server = asLoaded(writing.server)
  const format = FORMATS[client]
  const own = format.optional ?? {}
  const written = { ...launch, ...pastedExtras(writing) }
  const lacks = (field: string): boolean => !isSame(server[field], readClientEntry(format, written)[field])

  if (format.callTimeout && Number(server.toolCallTimeoutMs) > 0)
    written[format.callTimeout.field] = Number(server.toolCallTimeoutMs) / format.callTimeout.unitMs
  for (const field of ['includeTools', 'excludeTools'] as const) {
    const tools = [server[field] ?? []].flat().map(write)
    if (own[field] && lacks(field) && !tools.join().includes('*')) written[own[field]] = tools
  }
  if (v.safeParse(flag, server.disabled).output === true) Object.assign(written, own.disabled)

  const name = nameOf(entry)
  remarks.leftOut(
    name,
    Object.keys(server).filter((field) => !LAUNCH_FIELDS.includes(field) && lacks(field)),
  )
  const fields = (['cwd', 'includeTools', 'excludeTools', 'disabled'] as const)
    .filter((field) => written[field] && !own[field])
    .join(', ')
  if (fields)
    remarks.note(
      name,
      t('{client} does not document {fields}, and may ignore it.', { client: format.title, fields }),
    )
  return written
}

/** Our config reads `a, b` as two tools and `"5"` as a number, and a client does not. */
function asLoaded(server: JsonObject): JsonObject {
  const loaded = Object.entries(SHORT_FORMS).flatMap(([field, schema]) => {
    const { success, output } = v.safeParse(schema, server[field])
    return success ? [[field, output]] : []
  })
  return { ...server, ...Object.fromEntries(loaded) }
}

/**
 * The pasted fields of a client, for clients of its kind. One that the form has changed since stays out, and so
 * does one that means something else there: `timeout` is in seconds for some clients, and milliseconds for others.
 */
function pastedExtras({ client, entry, server, remarks, write }: Writing): JsonObject {
  const { client: origin, extras = {} } = entry.origin
  if (!origin || FORMATS[origin].key !== FORMATS[client].key) return {}
  const kept = Object.entries(extras).flatMap(([key, value]): [string, unknown][] => {
    const meant = Object.entries(readClientEntry(FORMATS[origin], { [key]: value }))
    if (!isSame(meant, Object.entries(readClientEntry(FORMATS[client], { [key]: value })))) {
      if (meant.length === 0) remarks.leftOut(nameOf(entry), [key])
      return []
    }
    if (meant.every(([field, pasted]) => isSame(server[field], pasted))) return [[key, value]]
    // A secret in it, as in `oauth`, has become a reference.
    return isObject(server[key]) ? [[key, mapTexts(server[key], write)]] : []
  })
  return Object.fromEntries(kept)
}
