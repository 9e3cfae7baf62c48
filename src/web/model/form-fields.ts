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
