import * as v from 'valibot'
import { NATIVE_CLIENT, NATIVE_FIELDS, ROW_ID } from '../../config/dsh-names.ts'
import { reconnectSchema, serverSchema } from '../../config/schema.ts'
import { isExpression } from '../../config/syntax.ts'
import { asMap, compact } from '../../config-edit/text/values.ts'
import { toExpression } from '../../dashboard/form/expressions.ts'
import { mapTexts } from '../../dashboard/form/references.ts'
import { t } from '../../dashboard/language.ts'
import type { JsonObject } from '../../support/json.ts'
import { MAX_TIMER_MS, timerMs } from '../../support/time.ts'
import { type Entry, nameOf } from './entry.ts'
import type { Remarks } from './remarks.ts'

export function ourRow(servers: JsonObject[], settings: JsonObject): JsonObject {
  const inRow = (fields: JsonObject): JsonObject => mapTexts(fields, toExpression)
  return { id: ROW_ID, config: { ...inRow(settings), servers: servers.map(inRow) } }
}

/** The native client refuses to boot over a value of the wrong type, so each is written as our schema reads it. */
export function nativeRow(entry: Entry, server: JsonObject, remarks: Remarks): JsonObject {
  const name = nameOf(entry)
  const {
    serverName,
    transport = entry.transport,
    disabled,
    ...fields
  } = asRead(mapTexts(server, toExpression), serverSchema.entries)
  const config = Object.fromEntries(Object.entries(fields).filter(([field]) => NATIVE_FIELDS.includes(field)))
  remarks.leftOut(
    name,
    Object.keys(fields).filter((field) => !(field in config)),
  )

  // For us 0 is no limit, and for the native client no time at all.
  if (typeof config.toolCallTimeoutMs === 'number')
    config.toolCallTimeoutMs = timerMs(config.toolCallTimeoutMs)
  if (server.reconnect && !isExpression(server.reconnect))
    config.reconnect = asRead(mapTexts(asMap(server.reconnect), toExpression), reconnectSchema.entries)
  const { maxAttempts = 1, maxDelayMs } = asMap(config.reconnect)
  if (
    (typeof maxAttempts === 'number' && !Number.isSafeInteger(maxAttempts)) ||
    Number(maxDelayMs) > MAX_TIMER_MS
  )
    remarks.fault(name, t('The native client needs a whole maxAttempts, and a maxDelayMs under 24 days.'))
  if (transport === 'sse') remarks.fault(name, t('The native client cannot speak SSE.'))
  if ([config.command, config.cwd].some((path) => /^~(?:$|[/\\])/.test(String(path))))
    remarks.fault(name, t('The native client does not expand ~. Write the full path.'))

  const { id = `mcp-server-${name}`, ...extras } = entry.origin.client ? {} : (entry.origin.extras ?? {})
  return compact({
    id,
    name: NATIVE_CLIENT,
    ...extras,
    disabled,
    config: { serverName, transport, ...config },
  })
}

/** The given fields, without the schema's defaults. An expression stays as it is. */
function asRead(fields: JsonObject, schemas: Record<string, v.GenericSchema | undefined>): JsonObject {
  const read = (name: string, value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(asText)
    if (isExpression(value)) return value
    if (name === 'env' || name === 'headers')
      return Object.fromEntries(Object.entries(asMap(value)).map(([key, item]) => [key, asText(item)]))
    const parsed = schemas[name] && v.safeParse(schemas[name], value)
    return parsed?.success ? parsed.output : value
  }
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, read(name, value)]))
}

function asText(value: unknown): unknown {
  return isExpression(value) ? value : String(value)
}
