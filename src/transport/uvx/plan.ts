// uvx resolves a package's dependencies at every run, even for an exact version, so only uv can say what it
// would run. We let it decide, and then run its choice without it.
import { closeSync, existsSync, openSync, readSync, realpathSync } from 'node:fs'
import { basename, join } from 'node:path'
import type { Variables } from '../../config/types.ts'
import type { Choice, KeptChoice } from '../runner/choices.ts'
import { letRunnerDecide, type Plan, READ_CHOICE, type Written } from '../runner/deciding.ts'
import { parseToolRun, type ToolRun } from './arguments.ts'

/** With these, uv deletes the environment when it exits, or gives the server variables that we do not copy. */
const ALTERING = ['UV_NO_CACHE', 'UV_ENV_FILE']
/** A shell may drop any other variable. An exported function means nothing to a server. */
const SURVIVES_A_SHELL = /^(?:[a-z_]\w*|BASH_FUNC_.*)$/i

/** uv runs this in place of the server, with the environment's `bin` at the front of PATH. Half a note is none. */
const WRITE_CHOICE = `printf '%s\\n' "\${PATH%%:*}/$1" "$PATH" "$PWD" "$UV" >"$0" 2>&- || : >"$0"`

const TAKE_CHOICE = 'lazy_mcp_program=$0 lazy_mcp_path=$1 lazy_mcp_cwd=$2 lazy_mcp_runner=$3; shift 3'

/**
 * Becomes the chosen program, or else the command as written, which is in `$@`.
 *
 * While a tool runs, uv holds a shared lock on its cache, which keeps `uv cache clean` and `prune` from deleting
 * the tool. Here the server holds that lock, on descriptor 9. macOS has no `flock`, so Python takes it there.
 * An installed tool is not in the cache, and an old uv has no lock.
 */
const runChoice = (argsBeforeServers: number): string => `
lazy_mcp_bin=\${lazy_mcp_program%/*}
lazy_mcp_cache=\${lazy_mcp_bin%/*/*/bin}
if [ -f "$lazy_mcp_cache/CACHEDIR.TAG" ] && [ -f "$lazy_mcp_cache/.lock" ]; then
  command exec 9<"$lazy_mcp_cache/.lock" && {
    flock -s 9 2>/dev/null || "$lazy_mcp_bin/python" -IS -c 'import fcntl; fcntl.flock(9, fcntl.LOCK_SH)'
  } || exec "$@" 9<&-
fi
[ -f "$lazy_mcp_program" ] && [ -x "$lazy_mcp_bin/python" ] && cd "$lazy_mcp_cwd" || exec "$@" 9<&-
export PATH="$lazy_mcp_path" \${lazy_mcp_runner:+"UV=$lazy_mcp_runner"}
shift ${argsBeforeServers}; exec "$lazy_mcp_program" "$@"`

/** How to start `uvx` or `uv tool run` so that no uv stays beside the server. */
export function planUvx(written: Written, { earlier, keep }: KeptChoice): Plan {
  const subcommand = basename(written.command) === 'uv' ? written.args.slice(0, 2) : []
  const run = parseToolRun(written.args.slice(subcommand.length))
  if (!run || !canCopy(written.env) || !isUvItself(written.command)) return written

  const asWritten = [written.command, ...written.args]
  const script = runChoice(asWritten.length - run.serverArgs.length)
  if (earlier && isInCache(earlier)) {
    const { program, path, cwd, runner = '' } = earlier
    const args = ['-c', TAKE_CHOICE + script, program, path, cwd, runner, ...asWritten]
    return { ...written, command: '/bin/sh', args }
  }

  const asking = (file: string): string[] => askingCommand([written.command, ...subcommand], run, file)
  return letRunnerDecide(
    written,
    // The command as written comes last in `$@`, where WRITE_CHOICE ignores it.
    `"$@" </dev/null; shift ${asking('').length}; [ -s "$0" ] || exec "$@"\n${READ_CHOICE}${script}`,
    (file) => [...asking(file), ...asWritten],
    (chosen) => {
      if (run.isSteady && isInCache(chosen)) keep(chosen)
    },
  )
}

function askingCommand(uvx: string[], { options, executable }: ToolRun, file: string): string[] {
  return [...uvx, ...options, '/bin/sh', '-c', WRITE_CHOICE, file, executable]
}

function canCopy(env: Variables): boolean {
  return !ALTERING.some((name) => env[name]) && Object.keys(env).every((name) => SURVIVES_A_SHELL.test(name))
}

/** A script or a version manager's shim may set variables, or confine the server, on its way to uv. */
function isUvItself(command: string): boolean {
  const file = realpathSync(command)
  const start = Buffer.alloc(2)
  const descriptor = openSync(file, 'r')
  try {
    readSync(descriptor, start)
  } finally {
    closeSync(descriptor)
  }
  return basename(file) === basename(command) && start.toString() !== '#!'
}

/** An environment in uv's cache never changes, though it may be deleted. An installed tool is upgraded in place. */
function isInCache({ program }: Choice): boolean {
  const has = (file: string): boolean => existsSync(join(program, '../..', file))
  return existsSync(program) && has('bin/python') && has('../../CACHEDIR.TAG') && !has('uv-receipt.toml')
}
