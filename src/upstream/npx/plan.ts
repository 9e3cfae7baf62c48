import { accessSync, constants, existsSync } from 'node:fs'
import { join } from 'node:path'
import type { StdioLaunch } from '../../config/types.ts'
import { makeTemporaryFolder } from '../../support/temporary-folder.ts'
import type { Command } from '../process/child.ts'
import { npxChoices } from './choices.ts'
import { readNpmConfig, readOrEmpty } from './npm-config.ts'
import { type Choice, findPinned } from './pinned.ts'
import scriptShell from './script-shell.sh'

export interface Plan extends Command {
  /** Called once the server has spoken or ended. */
  settle?(): void
}

type Written = Command & { cwd: string }

const YES = /^(?:-y|--yes)$/
/** Flags that take no separate value, and have no effect once the package is chosen. */
const HARMLESS =
  /^(?:-[yqs]|--(?:yes|quiet|silent|offline|prefer-o(?:ff|n)line|no-install|(?:registry|loglevel)=.*))$/
const REGISTRY_SPEC = /^(?:@[\w.~-]+\/)?\w[\w.~-]*(?:@[^/:]+)?$/

/**
 * Runs npx as written, but with a script shell that only writes down its choice. This shell then becomes the
 * server, so npm has gone by then. An npx that ignores the setting simply runs the server itself.
 */
const DECIDE_THEN_RUN = `
shell=$1 skip=$2; shift 2
LAZY_MCP_NPX_CHOICE=$0 npm_config_script_shell=$shell "$@" || exit
[ -s "$0" ] || exit 0
{ read -r program; read -r PATH; read -r folder; } <"$0"
shift "$skip"; cd "$folder" && exec "$program" "$@"`

/** How to start `npx SPEC ARGS` with as little of npx as is safe. In any doubt, the command runs as written. */
export function planNpx(launch: StdioLaunch, written: Written): Plan {
  const at = written.args.findIndex((arg) => !HARMLESS.test(arg))
  const spec = written.args[at] ?? ''
  if (process.platform === 'win32' || !REGISTRY_SPEC.test(spec)) return written
  try {
    const { command, args, cwd } = written
    const config = readNpmConfig(command, written.env, cwd)
    if (config.altersRun) return written
    const isPlain = args.slice(0, at).every((flag) => YES.test(flag))
    const choice =
      npxChoices.get(launch) ?? (isPlain ? findPinned(spec, config, cwd, written.env.PATH ?? '') : undefined)
    const env = { ...written.env, INIT_CWD: cwd, npm_command: 'exec', npm_lifecycle_event: 'npx' }
    if (!choice || !isReady(choice)) return letNpxDecide(launch, { ...written, env }, at)
    return {
      command: choice.program,
      args: args.slice(at + 1),
      cwd: choice.cwd,
      env: { ...env, PATH: choice.path, PWD: choice.cwd },
    }
  } catch {
    // A file that we could not read or write is a doubt like any other.
    return written
  }
}

/** The lock stands while another npx is installing there. */
function isReady({ program }: Choice): boolean {
  return existsSync(program) && !existsSync(join(program, '../../../concurrency.lock'))
}

function letNpxDecide(launch: StdioLaunch, written: Written, specAt: number): Plan {
  const shell = join(import.meta.dirname, scriptShell)
  accessSync(shell, constants.X_OK)
  const folder = makeTemporaryFolder()
  const file = join(folder.path, 'choice')
  return {
    ...written,
    command: '/bin/sh',
    args: ['-c', DECIDE_THEN_RUN, file, shell, String(specAt + 2), written.command, ...written.args],
    settle() {
      const [program, path, cwd] = readOrEmpty(file).split('\n')
      if (program && path && cwd) npxChoices.set(launch, { program, path, cwd })
      folder.remove()
    },
  }
}
