import type { AnyHandlers } from '../dashboard/dispatch.ts'
import type { Outcome } from '../dashboard/protocol.ts'
import type { Gateway } from '../gateway/gateway.ts'
import type { DshContext } from './compat/host.ts'
import { serveSettings, type WebHost } from './compat/settings-route.ts'
import { onceServed } from './optional-service.ts'

/** Answers the "MCP servers" section of the web settings. A host without a web UI never gets here. */
export function registerSettings(ctx: DshContext, gateway: Gateway): void {
  let handlers: AnyHandlers | undefined
  const answer = async (body: unknown, signal?: AbortSignal): Promise<Outcome> => {
    const { boardHandlers } = await import('../dashboard/board.ts')
    const { dispatch } = await import('../dashboard/dispatch.ts')
    handlers ??= boardHandlers(() => ({ gateway, owner: { kind: 'dsh', source: 'mcp-lazy' } }))
    const { call, input } = (body ?? {}) as { call?: unknown; input?: unknown }
    return dispatch(handlers, String(call), input, signal)
  }

  onceServed<WebHost>(ctx, 'connection', 'the settings section "MCP servers"', (host) =>
    serveSettings(host, answer),
  )
}
