import type { DshContext } from './host.ts'
import { CHANNEL, ROUTE } from './settings-address.ts'

interface Connection {
  /** From 0.1.5, where `rpc.handle` throws. */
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

export interface WebHost extends Pick<DshContext, 'effect'> {
  connection: Connection
}

/** Passes the requests of our settings section to `answer`, once DSH has admitted them. */
export function serveSettings(
  host: WebHost,
  answer: (body: unknown, signal?: AbortSignal) => Promise<object>,
): void {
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
