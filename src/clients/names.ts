export const CLIENT_NAMES = [
  'dsh',
  'claude-code',
  'claude-desktop',
  'cursor',
  'vscode',
  'codex',
  'gemini',
  'opencode',
  'windsurf',
] as const

/** The clients that keep a map of servers. DSH keeps rows instead. */
export type ClientName = Exclude<(typeof CLIENT_NAMES)[number], 'dsh'>
