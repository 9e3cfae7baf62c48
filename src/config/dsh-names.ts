import { isObject, type JsonObject } from '../support/json.ts'

// The web page uses these too, so this file imports nothing from Node.

export const ROW_ID = 'mcp-lazy'
export const NATIVE_CLIENT = '@deepseek-ai/dsh-mcp-client'
/** After 0.2.1, DSH's settings keep servers in this row's `servers` map, or each in a row of the next module. */
export const NATIVE_MANAGER = '@deepseek-ai/dsh-mcp-manager'
export const MANAGED_SERVER = `${NATIVE_MANAGER}/server`

/** The fields of the native client's config in every version. */
export const NATIVE_FIELDS = [
  'serverName',
  'transport',
  'command',
  'args',
  'env',
  'cwd',
  'url',
  'headers',
  'toolCallTimeoutMs',
  'failOnStartupError',
  'reconnect',
]

/** Fields of later versions that tune only the native client: how it reads a row, stops a server and shows its tools. */
const NATIVE_TUNING = [
  'expandTemplates',
  'closeTimeoutMs',
  'maxInstructionBytes',
  'toolLoading',
  'catalogDescriptionMaxLength',
]

export function withoutNativeTuning(config: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(config).filter(([field]) => !NATIVE_TUNING.includes(field)))
}

/** The servers that a row runs through the native client, each as that client's config. `read` gives a field's value. */
export function nativeServersOf(
  module: unknown,
  config: unknown,
  read = (field: unknown): unknown => field,
): JsonObject[] {
  if (!isObject(config)) return []
  if (module === NATIVE_CLIENT) return [config]
  if (module === MANAGED_SERVER) return [managedAsNative(config)]
  const servers = module === NATIVE_MANAGER && read(config.servers)
  return Object.entries(isObject(servers) ? servers : {}).flatMap(([serverName, entry]) =>
    isObject(entry) && entry.enabled !== false ? [managedAsNative({ serverName, ...entry })] : [],
  )
}

/** The manager always fills in templates, and takes an empty field for an absent one, of either transport. */
export function managedAsNative({ enabled: _enabled, ...entry }: JsonObject): JsonObject {
  const isEmpty = (value: unknown): boolean => ['""', '[]', '{}'].includes(JSON.stringify(value))
  const fields = Object.entries(entry).filter(([, value]) => !isEmpty(value))
  return { ...Object.fromEntries(fields), expandTemplates: true }
}
