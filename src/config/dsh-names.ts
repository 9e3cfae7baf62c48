import type { JsonObject } from '../support/json.ts'

// The web page uses these too, so this file imports nothing from Node.

export const ROW_ID = 'mcp-lazy'
export const NATIVE_CLIENT = '@deepseek-ai/dsh-mcp-client'
export const NATIVE_MANAGER = '@deepseek-ai/dsh-mcp-manager'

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
