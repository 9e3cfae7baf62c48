import { accessSync, constants, existsSync } from 'node:fs'
import { join } from 'node:path'
import type { Choice, KeptChoice } from '../runner/choices.ts'
import { letRunnerDecide, type Plan, READ_CHOICE, type Written } from '../runner/deciding.ts'
import { readNpmConfig } from './npm-config.ts'
import { findPinned } from './pinned.ts'
import scriptShell from './script-shell.sh'

const YES = /^(?:-y|--yes)$/
/** Flags that take no separate value, and have no effect once the package is chosen. */
const HARMLESS =
  /^(?:-[yqs]|--(?:yes|quiet|silent|offline|prefer-o(?:ff|n)line|no-install|(?:registry|loglevel)=.*))$/
const REGISTRY_SPEC = /^(?:@[\w.~-]+\/)?\w[\w.~-]*(?:@[^/:]+)?$/

/**
 * Runs npx as written, but with a script shell that only writes down its choice. An npx that ignores the
 * setting simply runs the server itself.
 */
const decideThenRun = (argsBeforeServers: number): string => `
lazy_mcp_shell=$1; shift
LAZY_MCP_NPX_CHOICE=$0 npm_config_script_shell=$lazy_mcp_shell "$@" || exit
[ -s "$0" ] || exit 0
${READ_CHOICE}
shift ${argsBeforeServers}; cd "$lazy_mcp_cwd" && PATH=$lazy_mcp_path exec "$lazy_mcp_program" "$@"`

/** How to start `npx SPEC ARGS` with as little of npx as is safe. */
export function planNpx(written: Written, { earlier, keep }: KeptChoice): Plan {
  const { command, args, cwd } = written
  const at = args.findIndex((arg) => !HARMLESS.test(arg))
  const spec = args[at] ?? ''
  if (!REGISTRY_SPEC.test(spec)) return written
  const config = readNpmConfig(command, written.env, cwd)
  if (config.altersRun) return written
  const isPlain = args.slice(0, at).every((flag) => YES.test(flag))
  const choice = earlier ?? (isPlain ? findPinned(spec, config, cwd, written.env.PATH ?? '') : undefined)
  const env = { ...written.env, INIT_CWD: cwd, npm_command: 'exec', npm_lifecycle_event: 'npx' }
  if (!choice || !isReady(choice)) return letNpxDecide({ ...written, env }, at, keep)
  return {
    command: choice.program,
    args: args.slice(at + 1),
    cwd: choice.cwd,
    env: { ...env, PATH: choice.path, PWD: choice.cwd },
  }
}

/** The lock stands while another npx is installing there. */
function isReady({ program }: Choice): boolean {
  return existsSync(program) && !existsSync(join(program, '../../../concurrency.lock'))
}

function letNpxDecide(written: Written, specAt: number, keep: KeptChoice['keep']): Plan {
  const shell = join(import.meta.dirname, scriptShell)
  accessSync(shell, constants.X_OK)
  return letRunnerDecide(
    written,
    decideThenRun(specAt + 2),
    () => [shell, written.command, ...written.args],
    keep,
  )
}
