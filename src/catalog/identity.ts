import { readFileSync, statSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { directoryOf, findProgram } from '../config/locate.ts'
import type { Launch, StdioLaunch, Variables } from '../config/types.ts'
import { sortedEntries } from '../support/json.ts'

/** All that can change what a server offers. None of it is ever stored, except as part of a hash. */
export interface LaunchIdentity {
  /** What the user wrote. Launches that share it share what we learn about inherited variables. */
  recipe: string
  /** The directory, the files that run, and anything else that the mode knows to matter. */
  setting: string
  inherited: [name: string, value: string][]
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

const SCRIPT = /\.(?:[cm]?[jt]sx?|py|rb|php|pl|lua|go|jar|dll|exe|ps1|bat|cmd|(?:ba|z)?sh)$/i

/** What does not change while we run. The hub asks for it at each handshake. */
type SteadyPart = Omit<LaunchIdentity, 'setting'> & { files: string[] }

const steadyParts = new WeakMap<StdioLaunch, SteadyPart & { from: Variables }>()

/** `variant` is whatever else shapes the answer, such as the mode that asks. */
export function identify(launch: Launch, inherited: Variables, variant: string): LaunchIdentity {
  if (launch.transport !== 'stdio') {
    return {
      recipe: JSON.stringify([launch.url, sortedEntries(launch.headers)]),
      setting: variant,
      inherited: [],
    }
  }
  let steady = steadyParts.get(launch)
  if (steady?.from !== inherited) {
    steady = { from: inherited, ...steadyPartOf(launch, inherited) }
    steadyParts.set(launch, steady)
  }
  const setting = JSON.stringify([variant, directoryOf(launch), steady.files.map(versionOf)])
  return { recipe: steady.recipe, setting, inherited: steady.inherited }
}

function steadyPartOf(launch: StdioLaunch, inherited: Variables): SteadyPart {
  const { command, args, env, envFrom } = launch
  const isOverridden = (name: string): boolean => Object.hasOwn(env, name) || Object.hasOwn(envFrom, name)
  return {
    recipe: JSON.stringify([command, args, sortedEntries(env), sortedEntries(envFrom)]),
    files: codeFiles(launch, inherited),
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

/** The program and its scripts. Other files among the arguments are data, which changes with every use. */
function codeFiles(launch: StdioLaunch, inherited: Variables): string[] {
  const directory = directoryOf(launch)
  // A shell's `-c` holds a whole command line.
  const words = launch.args.flatMap((arg, at) =>
    launch.args[at - 1] === '-c' ? arg.split(/[\s'";&|]+/) : arg,
  )
  // uv looks for a script in its `--directory`, and Python's server commands take `server.py:object`.
  const moved = words.flatMap((word, at) =>
    words[at - 1] === '--directory' ? word : (/^--directory=(.+)/.exec(word)?.[1] ?? []),
  )
  const scripts = words
    .map((word) => word.replace(/(?<=\.py):\w+$/, ''))
    .filter((word) => SCRIPT.test(word))
    .flatMap((script) => ['.', ...moved].map((folder) => resolve(directory, folder, script)))
  const first = launch.args.find((arg) => !arg.startsWith('-'))
  const entry = first && !/\.\w+$/.test(first) ? entryFiles(resolve(directory, first), launch.command) : []
  return [findProgram(launch, inherited) ?? '', ...scripts, ...entry]
}

/** What an interpreter runs when it is given a path with no extension, which may be a folder. */
function entryFiles(path: string, command: string): string[] {
  if (!/(?:node|bun|tsx)(?:\.exe)?$/.test(command)) return [path, join(path, '__main__.py')]
  try {
    const { main = 'index.js' } = JSON.parse(readFileSync(join(path, 'package.json'), 'utf8'))
    return [resolve(path, main)]
  } catch {
    // It is no package.
    return [path, `${path}.js`, join(path, 'index.js')]
  }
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
