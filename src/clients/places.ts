// Where each client keeps its config and rule files, on each system.
import { existsSync, readdirSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { isDirectory } from '../config/locate.ts'
import type { ClientName } from './names.ts'

/** Where one client keeps its files. A rule's place may be a folder. */
export interface Places {
  user: string[]
  /** Relative to a project. */
  project: string[]
  userRules: string[]
  projectRules: string[]
}

export function placesOf(client: ClientName): Places {
  const { env } = process
  const home = homedir()
  const none = { project: [], userRules: [], projectRules: [] }
  switch (client) {
    case 'claude-code': {
      const rules = ['settings.json', 'settings.local.json', 'agents', 'commands', 'skills']
      const managed = bySystem(
        '/Library/Application Support/ClaudeCode',
        'C:\\Program Files\\ClaudeCode',
        '/etc/claude-code',
      )
      const folder = env.CLAUDE_CONFIG_DIR || join(home, '.claude')
      return {
        user: [join(env.CLAUDE_CONFIG_DIR || home, '.claude.json')],
        project: ['.mcp.json'],
        userRules: [
          ...within(folder, [...rules, 'remote-settings.json']),
          // By marketplace, plugin and version.
          ...entriesOf(join(folder, 'plugins/cache'))
            .flatMap(entriesOf)
            .flatMap(entriesOf)
            .flatMap((plugin) => within(plugin, ['hooks/hooks.json', 'agents'])),
          join(managed, 'managed-settings.json'),
          ...entriesOf(join(managed, 'managed-settings.d')),
        ],
        projectRules: within('.claude', rules),
      }
    }
    case 'claude-desktop': {
      // The Store's build reads its own copy, though its button may open the other.
      const packages = env.LOCALAPPDATA ? entriesOf(join(env.LOCALAPPDATA, 'Packages')) : []
      const stored = packages
        .filter((folder) => /[/\\]Claude_[^/\\]*$/.test(folder))
        .map((folder) => join(folder, 'LocalCache/Roaming'))
      const files = [...stored, appData()].map((folder) => join(folder, 'Claude/claude_desktop_config.json'))
      return { ...none, user: files.filter((file) => existsSync(file)).slice(0, 1) }
    }
    case 'cursor':
      return {
        user: [join(home, '.cursor/mcp.json')],
        project: ['.cursor/mcp.json'],
        userRules: within(join(home, '.cursor'), ['hooks.json', 'cli-config.json']),
        projectRules: within('.cursor', ['hooks.json', 'cli.json']),
      }
    case 'vscode': {
      const users = within(appData(), ['Code/User', 'Code - Insiders/User'])
      const profiles = users.flatMap((user) => [user, ...entriesOf(join(user, 'profiles'))])
      return {
        user: [...profiles, join(home, '.vscode-server/data/User')].map((folder) => join(folder, 'mcp.json')),
        project: ['.vscode/mcp.json'],
        userRules: profiles.flatMap((folder) => within(folder, ['prompts', 'settings.json'])),
        projectRules: within('.github', ['agents', 'chatmodes', 'prompts', 'hooks']),
      }
    }
    case 'codex': {
      const folder = env.CODEX_HOME || join(home, '.codex')
      return {
        user: [join(folder, 'config.toml')],
        project: ['.codex/config.toml'],
        userRules: [
          ...within(folder, ['hooks.json', 'agents']),
          // The profiles.
          ...entriesOf(folder).filter((file) => file.endsWith('.config.toml')),
          ...within('/etc/codex', ['requirements.toml', 'config.toml', 'managed_config.toml']),
        ],
        projectRules: within('.codex', ['hooks.json', 'agents']),
      }
    }
    case 'gemini': {
      const folder = join(env.GEMINI_CLI_HOME || home, '.gemini')
      const system = bySystem(
        '/Library/Application Support/GeminiCli',
        'C:\\ProgramData\\gemini-cli',
        '/etc/gemini-cli',
      )
      const settings = env.GEMINI_CLI_SYSTEM_SETTINGS_PATH || join(system, 'settings.json')
      return {
        user: [join(folder, 'settings.json')],
        project: ['.gemini/settings.json'],
        userRules: [
          ...within(folder, ['mcp-server-enablement.json', 'policies', 'agents']),
          ...entriesOf(join(folder, 'extensions')).flatMap((extension) =>
            within(extension, ['hooks/hooks.json', 'policies', 'agents']),
          ),
          settings,
          env.GEMINI_CLI_SYSTEM_DEFAULTS_PATH || join(dirname(settings), 'system-defaults.json'),
          join(system, 'policies'),
        ],
        projectRules: within('.gemini', ['policies', 'agents']),
      }
    }
    case 'opencode': {
      const folder = join(env.XDG_CONFIG_HOME || join(home, '.config'), 'opencode')
      const folders = [folder, join(home, '.opencode'), env.OPENCODE_CONFIG_DIR || []].flat()
      const managed = bySystem(
        '/Library/Application Support/opencode',
        'C:\\ProgramData\\opencode',
        '/etc/opencode',
      )
      const files = ['opencode.json', 'opencode.jsonc']
      const agents = ['agent', 'agents', 'mode', 'modes', 'plugin', 'plugins']
      return {
        user: [
          join(folder, 'config.json'),
          ...folders.flatMap((one) => within(one, files)),
          env.OPENCODE_CONFIG || [],
        ].flat(),
        project: [...within('.opencode', files), ...files],
        userRules: [...folders.flatMap((one) => within(one, agents)), ...within(managed, files)],
        projectRules: within('.opencode', agents),
      }
    }
    case 'windsurf':
      return {
        ...none,
        user: [join(home, '.codeium/windsurf/mcp_config.json')],
        userRules: [join(home, '.codeium/windsurf/hooks.json')],
        projectRules: ['.windsurf/hooks.json'],
      }
  }
}

export function entriesOf(folder: string): string[] {
  return isDirectory(folder) ? within(folder, readdirSync(folder).sort()) : []
}

function within(folder: string, names: string[]): string[] {
  return names.map((name) => join(folder, name))
}

function appData(): string {
  const { APPDATA, XDG_CONFIG_HOME } = process.env
  const home = homedir()
  return bySystem(
    join(home, 'Library/Application Support'),
    APPDATA || join(home, 'AppData/Roaming'),
    XDG_CONFIG_HOME || join(home, '.config'),
  )
}

function bySystem(mac: string, windows: string, others: string): string {
  return process.platform === 'darwin' ? mac : process.platform === 'win32' ? windows : others
}
