// The web page uses these too, so this file imports nothing.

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

/** Fields of later versions that tune only the native client: how it stops a server, and what it shows the model. */
export const NATIVE_TUNING = [
  'closeTimeoutMs',
  'maxInstructionBytes',
  'toolLoading',
  'catalogDescriptionMaxLength',
]
