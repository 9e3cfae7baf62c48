import type { ClientFormat } from '../format.ts'
import type { ClientName } from '../names.ts'
import { claudeCode } from './claude-code.ts'
import { codex } from './codex.ts'
import { commonFormat } from './common.ts'
import { cursor } from './cursor.ts'
import { gemini } from './gemini.ts'
import { opencode } from './opencode.ts'
import { vscode } from './vscode.ts'
import { windsurf } from './windsurf.ts'

export const FORMATS: Record<ClientName, ClientFormat> = {
  'claude-code': claudeCode,
  'claude-desktop': {
    ...commonFormat('Claude Desktop'),
    usualFile: 'Claude/claude_desktop_config.json',
    hasHiddenState: true,
  },
  cursor,
  vscode,
  codex,
  gemini,
  opencode,
  windsurf,
}
