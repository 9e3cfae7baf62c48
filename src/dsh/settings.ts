import type { Gateway } from '../gateway/gateway.ts'
import type { AnyHandlers } from '../server/ui/dispatch.ts'
import type { Outcome } from '../server/ui/protocol.ts'
import type { DshContext } from './host.ts'
import { onceServed } from './optional-service.ts'
import { CHANNEL, ROUTE } from './settings-address.ts'

interface Connection {
  /** From DSH 0.1.5, where `rpc.handle` throws. */
  fetch?: {
    register(route: {
      path: string
      methods: string[]
      requestBody: 'buffered'
      fetch(request: Request): Promise<Response>
    }): () => void
  }
  rpc: {
    handle(
      channel: string,
      handler: (endpoint: string, payload: unknown, signal?: AbortSignal) => Promise<object>,
      options: { authority: 'loopback' },
    ): unknown
  }
}

interface WebHost extends Pick<DshContext, 'effect'> {
  connection: Connection
}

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

  const mount = (host: WebHost): void => {
    const { fetch: routes } = host.connection
    if (typeof routes?.register === 'function') {
      const fetch = async (request: Request): Promise<Response> =>
        Response.json(await answer(await request.json().catch(() => null), request.signal))
      host.effect(() => routes.register({ path: ROUTE, methods: ['POST'], requestBody: 'buffered', fetch }))
    } else {
      host.connection.rpc.handle(
        CHANNEL,
        async (_endpoint, payload, signal) => ({ ok: true, value: await answer(payload, signal) }),
        { authority: 'loopback' },
      )
    }
  }
  onceServed(ctx, 'connection', 'the settings section "MCP servers"', mount)
}
