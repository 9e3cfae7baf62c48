import type { JsonObject } from '../../support/json.ts'

export const LOCAL_FIELDS = ['command', 'args', 'env', 'cwd']
export const REMOTE_FIELDS = ['url', 'headers']

/** The fields that the form shows, in the order in which they are written. */
export const FORM_FIELDS = [
  'serverName',
  'transport',
  ...LOCAL_FIELDS,
  ...REMOTE_FIELDS,
  'lifecycle',
  'idleTimeout',
  'includeTools',
  'excludeTools',
  'toolCallTimeoutMs',
  'failOnStartupError',
  'reconnect',
]

/** The transport that an entry names, or else the one that its fields imply. */
export function transportOf({ transport, url, command }: JsonObject): string {
  if (typeof transport === 'string') return transport.trim().toLowerCase()
  return url && !command ? 'streamable-http' : 'stdio'
}
