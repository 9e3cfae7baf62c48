import { basename } from 'node:path'
import { parseArgs } from 'node:util'
import { hidesText } from '../clients/quirks.ts'
import { DEFAULT_FAILURE_BACKOFF_MS, DEFAULT_IDLE_MINUTES, DEFAULT_RECONNECT } from '../config/defaults.ts'
import { isKnownStateless } from '../config/known-stateless.ts'
import type { StdioLaunch, UpstreamConfig } from '../config/types.ts'
import { readLines } from '../protocol/lines.ts'
import { ClientSession } from '../proxy/client-session.ts'
import { McpProxy } from '../proxy/proxy.ts'
import { cacheFolder } from '../support/folders.ts'
import { logToStderr } from '../support/product.ts'
import { inheritedEnvironment } from '../transport/environment.ts'
import { CallerState } from '../upstream/lost-state.ts'
import { Upstream, type UpstreamHost } from '../upstream/upstream.ts'

/** The client limits its own `initialize`, and knows nothing of our replay. */
const REPLAY_TIMEOUT_MS = 120_000
/** How long requests that came just before the client's EOF still get to finish. */
const PARTING_MS = 2000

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
  const config: UpstreamConfig = {
    name: basename(command),
    launch,
    idleMs: idleMs ?? DEFAULT_IDLE_MINUTES * 60_000,
    hasOwnIdleTimeout: idleMs !== undefined,
    toolCallTimeoutMs: 0,
    startupTimeoutMs: 0,
    failureBackoffMs: DEFAULT_FAILURE_BACKOFF_MS,
    reconnect: DEFAULT_RECONNECT,
    includeTools: [],
    excludeTools: [],
    stateless: isKnownStateless(launch),
    debug: false,
    variables: {},
  }
  const host: UpstreamHost = {
    inherited: inheritedEnvironment(),
    cacheFolder: cacheFolder(),
    log: logToStderr,
    connect: async (_upstream, _run, context) =>
      (await import('./wrapped-server.ts')).startWrapped(launch, context),
  }
  const upstream: Upstream = new Upstream(config, host, new ClientSession(() => upstream, REPLAY_TIMEOUT_MS))
  const proxy = new McpProxy(upstream, {
    send: (line) => void process.stdout.write(line),
    state: new CallerState(),
    hidesText,
  })
  readLines(process.stdin, {
    line: (bytes) => proxy.receive(bytes),
    dropped: (head, tail) => proxy.refuseOversized(head, tail),
  })
  const leave = (): void => {
    process.stdin.destroy()
    proxy.close()
    void upstream.close(PARTING_MS)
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
