import { parseArgs } from 'node:util'
import { identify } from '../catalog/identity.ts'
import type { StdioLaunch } from '../config/types.ts'
import { Relay } from '../relay/relay.ts'
import { cacheFolder } from '../support/folders.ts'
import { logToStderr } from '../support/product.ts'
import type { Secrets } from '../support/secrets.ts'
import { inheritedEnvironment, secretsOf } from '../upstream/environment.ts'
import { readLines } from '../wire/lines.ts'

/** `lazy-mcp [OPTIONS] -- COMMAND`. Until the server is needed, it runs no more than answering from the catalog takes. */
export function runWrapper(options: string[], [command, ...args]: string[]): void {
  const minutes = options.length > 0 ? idleTimeout(options) : undefined
  if (!command)
    refuse('give the command to wrap, after --: lazy-mcp [--idle-timeout MINUTES] -- COMMAND [ARGS...]', 1)
  else if (minutes === undefined || minutes >= 0) wrap(command, args, minutes && minutes * 60_000)
  else refuse('--idle-timeout takes a number of minutes, such as 10 or 0.5. 0 never stops the server.', 2)
}

function wrap(command: string, args: string[], idleMs?: number): void {
  const launch: StdioLaunch = {
    transport: 'stdio',
    command,
    args,
    env: {},
    envFrom: {},
    allowEmpty: [],
    envFromTimeoutMs: 0,
  }
  const inherited = inheritedEnvironment()
  let known: Secrets | undefined
  const secrets = (): Secrets => {
    known ??= secretsOf(launch, inherited)
    return known
  }
  const relay = new Relay({
    idleMs: () => idleMs,
    log: logToStderr,
    send: (line) => void process.stdout.write(line),
    shelf: (variant) => ({ folder: cacheFolder(), identity: identify(launch, inherited, variant), secrets }),
    launch: async (signal) =>
      (await import('./wrapped-server.ts')).startWrapped(launch, { inherited, secrets: secrets(), signal }),
  })
  readLines(process.stdin, {
    line: (bytes) => relay.receive(bytes),
    dropped: (head, tail) => relay.refuseOversized(head, tail),
  })
  const leave = (): void => {
    process.stdin.destroy()
    void relay.close()
  }
  process.stdin.on('end', leave).on('error', leave)
  process.stdout.on('error', leave)
}

function idleTimeout(args: string[]): number | undefined {
  const { values } = parseArgs({ args, options: { 'idle-timeout': { type: 'string' } }, strict: false })
  const { 'idle-timeout': value, ...unknown } = values
  for (const name of Object.keys(unknown))
    logToStderr(`--${name} is ignored. The wrapper's one option is --idle-timeout.`)
  if (value === undefined) return undefined
  return typeof value === 'string' && value.trim() ? Number(value) : Number.NaN
}

function refuse(message: string, exitCode: number): void {
  logToStderr(message)
  process.exitCode = exitCode
}
