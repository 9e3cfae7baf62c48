import { basename } from 'node:path'
import { resolveConfig } from '../config/resolve.ts'
import { Gateway } from '../gateway/gateway.ts'
import { cacheFolder } from '../support/folders.ts'
import { logToStderr } from '../support/product.ts'
import { scrubbedEnvironment } from '../upstream/environment.ts'
import { endAllChildren } from '../upstream/process/child.ts'
import { registerAdoptCommand } from './adopt-command.ts'
import type { DshContext } from './host.ts'
import { gatewayOf, setGateway } from './live-gateway.ts'
import { silentMistakes } from './mistakes.ts'
import { respondentFor } from './respondent.ts'
import { hostCutBytes, nativeRowNotes } from './rows.ts'
import { registerSettings } from './settings.ts'
import { registerDirectTools, registerGatewayTool } from './tools.ts'

// There is no `Config` export: DSH would refuse to boot over one wrong entry.
export const name = 'mcp-lazy'
export const inject = ['tools']

/** Room for the guard's notice and DSH's own prefix. */
const NOTICE_BYTES = 1000
/** DSH exits on these, after a disposal that would give servers seconds. */
const EXIT_SIGNALS = ['SIGINT', 'SIGTERM'] as const

export async function apply(ctx: DshContext, rawConfig: unknown): Promise<void> {
  const flags = ['--profile', decodeURIComponent(basename(ctx.baseUrl ?? 'PROFILE'))]
  const config = resolveConfig(rawConfig, { flags, locate: () => `row ${name}` })
  config.warnings.push(...silentMistakes(config, ctx.baseUrl))
  const { outputGuard, servers } = config
  outputGuard.maxBytes = Math.min(
    outputGuard.maxBytes,
    Math.max(NOTICE_BYTES, hostCutBytes(ctx) - NOTICE_BYTES),
  )
  const host = {
    inherited: scrubbedEnvironment(),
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
  await gateway.load()
}
