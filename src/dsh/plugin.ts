import { basename } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { resolveConfig } from '../config/resolve.ts'
import type { Config, Variables } from '../config/types.ts'
import { Gateway } from '../gateway/gateway.ts'
import { messageOf } from '../support/errors.ts'
import { cacheFolder } from '../support/folders.ts'
import { logToStderr } from '../support/product.ts'
import { endAllChildren } from '../transport/process/child.ts'
import { registerAdoptCommand } from './adopt-command.ts'
import { handlersFor } from './client-handlers.ts'
import { findEnvironment } from './compat/environment.ts'
import type { DshContext } from './compat/host.ts'
import { hostCutBytes, refusesFailedRows } from './compat/rows.ts'
import { gatewayOf, setGateway } from './live-gateway.ts'
import { silentMistakes } from './mistakes.ts'
import { nativeRowNotes } from './rows.ts'
import { registerSettings } from './settings.ts'
import { registerDirectTools, registerGatewayTool } from './tools.ts'

// There is no `Config` export: DSH would refuse to boot over one wrong entry.
export const name = 'mcp-lazy'
export const inject = ['tools']

/** Room for the guard's notice and DSH's own prefix. */
const NOTICE_BYTES = 1000
/** DSH exits on these, after a disposal that would give servers seconds. */
const EXIT_SIGNALS = ['SIGINT', 'SIGTERM'] as const

/** Kept, so that after an edit `mcp` is back without a wait. */
let environment: (() => Variables) | undefined

export async function apply(ctx: DshContext, rawConfig: unknown): Promise<void> {
  try {
    environment ??= await findEnvironment(ctx)
    await mount(ctx, rawConfig, environment())
  } catch (error) {
    // Nothing else would stop the servers from before a refused edit.
    void gatewayOf(ctx)?.stopServers()
    throw error
  }
}

async function mount(ctx: DshContext, rawConfig: unknown, inherited: Variables): Promise<void> {
  const flags = ['--profile', decodeURIComponent(basename(ctx.baseUrl ?? 'PROFILE'))]
  const config = resolveConfig(rawConfig, { flags, locate: () => `row ${name}` })
  config.warnings.push(...silentMistakes(config, ctx.baseUrl))
  const { outputGuard } = config
  outputGuard.maxBytes = Math.min(
    outputGuard.maxBytes,
    Math.max(NOTICE_BYTES, hostCutBytes(ctx) - NOTICE_BYTES),
  )
  const gateway = gatewayFor(ctx, config, inherited)
  gateway.declare(handlersFor(ctx, undefined).capabilities)

  const applied = ctx.fiber?.entry?.options.config
  ctx.effect(() => {
    const hurry = (): void => void endAllChildren()
    // Without a listener of the host's own, ours would keep the signal from ending the process.
    const signals = EXIT_SIGNALS.filter((signal) => process.listenerCount(signal) > 0)
    for (const signal of signals) process.on(signal, hurry)
    return async () => {
      for (const signal of signals) process.off(signal, hurry)
      gateway.directTools.onChange = undefined
      if (typeof ctx.fiber?.uid !== 'number') return gateway.close()
      // After an edit the gateway goes on. Otherwise the next one waits for the stop, so that `mcp` is back at once.
      if (isDeepStrictEqual(ctx.fiber.entry?.options.config, applied)) void gateway.stopServers()
    }
  })
  registerGatewayTool(ctx, gateway)
  registerDirectTools(ctx, gateway)
  registerAdoptCommand(ctx)
  registerSettings(ctx, gateway)
  await gateway.load().catch((error) => {
    if (refusesFailedRows(ctx)) throw error
    // DSH would go on all the same, and every other server would be lost with this row.
    logToStderr(messageOf(error))
  })
}

function gatewayFor(ctx: DshContext, config: Config, inherited: Variables): Gateway {
  const earlier = gatewayOf(ctx)
  if (earlier && !earlier.isStopped) {
    earlier.reconfigure(config)
    return earlier
  }
  const host = {
    inherited,
    cacheFolder: cacheFolder(),
    // DSH's logger has no output by default. Its servers write to stderr, and so do we.
    log: logToStderr,
    logFailure: logToStderr,
    keepsSchemas: true,
    statusNotes: (): string[] =>
      nativeRowNotes(
        ctx,
        gateway.config.servers.map((server) => server.name),
      ),
  }
  const gateway = new Gateway(config, host, earlier)
  setGateway(ctx, gateway)
  return gateway
}
