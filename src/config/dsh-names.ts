// The web page uses these too, so this file imports nothing.

export const ROW_ID = 'mcp-lazy'
export const NATIVE_CLIENT = '@deepseek-ai/dsh-mcp-client'

/** The fields of the native client's config. */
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
