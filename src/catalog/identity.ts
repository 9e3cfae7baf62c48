import { statSync } from 'node:fs'
import { directoryOf } from '../config/locate.ts'
import type { Launch, StdioLaunch, Variables } from '../config/types.ts'
import { sortedEntries } from '../support/json.ts'
import { namedFiles } from './named-files.ts'

/** All that can change what a server offers. None of it is ever stored, except as part of a hash. */
export interface LaunchIdentity {
  /** What the user wrote. Launches that share it share what we learn about inherited variables. */
  recipe: string
  /** The files that run, and anything else that the mode knows to matter. */
  setting: string
  directory?: string
  inherited: [name: string, value: string][]
  /** The version of each other file that the arguments name. Like a variable, one may prove not to matter. */
  files: [name: string, version: string][]
}

/**
 * New at every launch, or in every terminal, and never a server's setting. A name that ends in `_` is a prefix.
 * One regular expression for them all would take a dormant wrapper half a millisecond to compile.
 */
const PER_LAUNCH = new Set(
  `
  PWD OLDPWD SHLVL PPID RANDOM COLUMNS LINES TTY GPG_TTY WINDOWID WINDOW STY SESSIONNAME SECURITYSESSIONID
  TERM COLORTERM TERM_ TMUX TMUX_PANE SHELL_PID SHELL_SESSION_ID STARSHIP_ ATUIN_ POSH_ FNM_MULTISHELL_PATH
  ITERM_ KITTY_ WEZTERM_ ALACRITTY_ KONSOLE_ GNOME_TERMINAL_ ZELLIJ_ WT_ WARP_ GHOSTTY_ VSCODE_ XPC_ WSL_INTEROP
  SSH_TTY SSH_CLIENT SSH_CONNECTION SSH_AUTH_SOCK SSH_AGENT_PID XDG_SESSION_ID XDG_ACTIVATION_TOKEN XDG_VTNR
  DBUS_SESSION_BUS_ADDRESS DESKTOP_STARTUP_ID SESSION_MANAGER INVOCATION_ID JOURNAL_STREAM SYSTEMD_EXEC_PID
  CLAUDE_CODE_ CLAUDE_PID CLAUDE_SESSION_ID CODEX_THREAD_ID CODEX_SESSION_ID OPENCODE_PID OPENCODE_RUN_ID
  CURSOR_TRACE_ID TRACEPARENT TRACESTATE npm_config_user_agent LAZY_MCP_`
    .replaceAll('\n', '')
    .split(' ')
    .filter(Boolean),
)

/** The random part of a folder that Codex and fnm add to PATH at every launch. */
const PER_LAUNCH_FOLDER = /(?<=codex-arg0|fnm_multishells[/\\])\w+/g

/** What does not change while we run. The hub asks for it at each handshake. */
type SteadyPart = Pick<LaunchIdentity, 'recipe' | 'inherited'> & { code: string[]; data: string[] }

const steadyParts = new WeakMap<StdioLaunch, SteadyPart & { from: Variables }>()

/** `variant` is whatever else shapes the answer, such as the mode that asks. */
export function identify(launch: Launch, inherited: Variables, variant: string): LaunchIdentity {
  if (launch.transport !== 'stdio') {
    return {
      recipe: JSON.stringify([launch.url, sortedEntries(launch.headers)]),
      setting: variant,
      inherited: [],
      files: [],
    }
  }
  let steady = steadyParts.get(launch)
  if (steady?.from !== inherited) {
    steady = { from: inherited, ...steadyPartOf(launch, inherited) }
    steadyParts.set(launch, steady)
  }
  const setting = JSON.stringify([variant, steady.code.map(versionOf)])
  const files = steady.data.flatMap((path, at): LaunchIdentity['files'] => {
    const version = versionOf(path)
    return version ? [[`file ${at}`, version]] : []
  })
  return {
    recipe: steady.recipe,
    setting,
    directory: directoryOf(launch),
    inherited: steady.inherited,
    files,
  }
}

function steadyPartOf(launch: StdioLaunch, inherited: Variables): SteadyPart {
  const { command, args, env, envFrom } = launch
  const isOverridden = (name: string): boolean => Object.hasOwn(env, name) || Object.hasOwn(envFrom, name)
  return {
    recipe: JSON.stringify([command, args, sortedEntries(env), sortedEntries(envFrom)]),
    ...namedFiles(launch, inherited),
    inherited: sortedEntries(inherited)
      .filter(([name]) => !isPerLaunch(name) && !isOverridden(name))
      .map(([name, value]) => [name, name === 'PATH' ? value.replace(PER_LAUNCH_FOLDER, '') : value]),
  }
}

function isPerLaunch(name: string): boolean {
  if (name === '_' || PER_LAUNCH.has(name)) return true
  for (let at = name.indexOf('_'); at > 0; at = name.indexOf('_', at + 1)) {
    if (PER_LAUNCH.has(name.slice(0, at + 1))) return true
  }
  return false
}

function versionOf(path: string): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false })
    return stats?.isFile() ? `${stats.size} ${stats.mtimeMs}` : ''
  } catch {
    // The argument was not a path at all.
    return ''
  }
}
