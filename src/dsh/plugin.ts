import { basename } from 'node:path'
import { resolveConfig } from '../config/resolve.ts'
import type { Variables } from '../config/types.ts'
import { Gateway } from '../gateway/gateway.ts'
import { messageOf } from '../support/errors.ts'
import { cacheFolder } from '../support/folders.ts'
import { logToStderr } from '../support/product.ts'
import { endAllChildren } from '../upstream/process/child.ts'
import { registerAdoptCommand } from './adopt-command.ts'
import { findEnvironment } from './compat/environment.ts'
import type { DshContext } from './compat/host.ts'
import { hostCutBytes, refusesFailedRows } from './compat/rows.ts'
import { gatewayOf, setGateway } from './live-gateway.ts'
import { silentMistakes } from './mistakes.ts'
import { respondentFor } from './respondent.ts'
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
  environment ??= await findEnvironment(ctx)
  const flags = ['--profile', decodeURIComponent(basename(ctx.baseUrl ?? 'PROFILE'))]
  const config = resolveConfig(rawConfig, { flags, locate: () => `row ${name}` })
  config.warnings.push(...silentMistakes(config, ctx.baseUrl))
  const { outputGuard, servers } = config
  outputGuard.maxBytes = Math.min(
    outputGuard.maxBytes,
    Math.max(NOTICE_BYTES, hostCutBytes(ctx) - NOTICE_BYTES),
  )
  const host = {
    inherited: environment(),
    cacheFolder: cacheFolder(),
    // DSH's logger has no output by default. Its servers write to stderr, and so do we.
    log: logToStderr,
    logFailure: logToStderr,
    statusNotes: () =>
      nativeRowNotes(
        ctx,
        servers.map((server) => server.name),
      ),
  }
  const gateway = new Gateway(config, host, gatewayOf(ctx))
  setGateway(ctx, gateway)
  gateway.declare(respondentFor(ctx, undefined).abilities)

  ctx.effect(() => {
    const hurry = (): void => void endAllChildren()
    // Without a listener of the host's own, ours would keep the signal from ending the process.
    const signals = EXIT_SIGNALS.filter((signal) => process.listenerCount(signal) > 0)
    for (const signal of signals) process.on(signal, hurry)
    return async () => {
      for (const signal of signals) process.off(signal, hurry)
      gateway.promotions.onChange = undefined
      if (typeof ctx.fiber?.uid !== 'number') return gateway.close()
      // After an edit, waiting here would leave the model without `mcp`. The next gateway waits instead.
      void gateway.stopServers()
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
