import type { Gateway } from '../gateway/gateway.ts'
import type { AnyHandlers } from '../server/ui/dispatch.ts'
import type { Outcome } from '../server/ui/protocol.ts'
import type { DshContext } from './compat/host.ts'
import { serveSettings, type WebHost } from './compat/settings-route.ts'
import { onceServed } from './optional-service.ts'

/** Answers the "MCP servers" section of the web settings. A host without a web UI never gets here. */
export function registerSettings(ctx: DshContext, gateway: Gateway): void {
  let handlers: AnyHandlers | undefined
  const answer = async (body: unknown, signal?: AbortSignal): Promise<Outcome> => {
    const { boardHandlers } = await import('../server/ui/board.ts')
    const { dispatch } = await import('../server/ui/dispatch.ts')
    handlers ??= boardHandlers(() => ({ gateway, owner: { kind: 'dsh', source: 'mcp-lazy' } }))
    const { call, input } = (body ?? {}) as { call?: unknown; input?: unknown }
    return dispatch(handlers, String(call), input, signal)
  }

  onceServed<WebHost>(ctx, 'connection', 'the settings section "MCP servers"', (host) =>
    serveSettings(host, answer),
  )
}
