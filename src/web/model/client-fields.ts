import type { ClientName } from '../../adopt/clients/names.ts'
import type { JsonObject } from '../../support/json.ts'

/** What a client's entry can say beyond the launch that its format writes. */
interface ClientFields {
  /** Where a user's servers stand. */
  file: string
  cwd?: boolean
  /** Whether `type: sse` selects that transport. */
  sse?: boolean
  /** Its names for the tool filters, which have no wildcard there. */
  includeTools?: string
  excludeTools?: string
  /** What turns a server off. */
  disabled?: JsonObject
}

export const CLIENTS: Record<ClientName, ClientFields> = {
  'claude-code': { file: '~/.claude.json', sse: true },
  'claude-desktop': { file: 'Claude/claude_desktop_config.json' },
  cursor: { file: '~/.cursor/mcp.json' },
  vscode: { file: '.vscode/mcp.json', cwd: true, sse: true },
  codex: {
    file: '~/.codex/config.toml',
    cwd: true,
    includeTools: 'enabled_tools',
    excludeTools: 'disabled_tools',
    disabled: { enabled: false },
  },
  gemini: {
    file: '~/.gemini/settings.json',
    cwd: true,
    sse: true,
    includeTools: 'includeTools',
    excludeTools: 'excludeTools',
  },
  opencode: { file: '~/.config/opencode/opencode.json', cwd: true, disabled: { enabled: false } },
  windsurf: {
    file: '~/.codeium/windsurf/mcp_config.json',
    excludeTools: 'disabledTools',
    disabled: { disabled: true },
  },
}
