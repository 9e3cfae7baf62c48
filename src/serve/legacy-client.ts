import { randomUUID } from 'node:crypto'
import type { Server } from '@modelcontextprotocol/server'
import type { Backend } from '../gateway/backend.ts'
import type { Gateway } from '../gateway/gateway.ts'
import { decodeCapabilities } from '../protocol/client-capabilities.ts'
import { AS_IT_CAME } from '../protocol/mcp.ts'
import { MAX_TIMER_MS } from '../support/time.ts'
import type { CallOptions, Clients } from '../upstream/callers/caller.ts'
import type { Run } from '../upstream/run.ts'
import { isLogged, labelled, notifyVia } from './passing-on.ts'

/**
 * Makes a legacy client the gateway's one conversation, which can be asked and told things at any time.
 * Returns the function that gives it as a caller.
 */
export function admitLegacyClient(gateway: Gateway, server: Server): () => CallOptions {
  const notify = notifyVia((notification) => server.notification(notification))
  const tellEach = (tell: (backend: Backend, run: Run) => void): void => {
    for (const backend of gateway.registry.backends)
      if (backend.upstream.run && !backend.isShared) tell(backend, backend.upstream.run)
  }
  const client: NonNullable<Clients['resident']> = {
    // On the hub, the client outlasts this gateway, and so does its ledger.
    identity: gateway.ledger,
    onLog: (params) =>
      isLogged(params, client.logLevel ?? 'debug') && notify('notifications/message', params),
    onUrlDone: (params) => notify('notifications/elicitation/complete', params),
  }
  const admit = (): CallOptions => {
    if (client.handlers || !server.getClientCapabilities()) return client
    client.handlers = {
      capabilities: decodeCapabilities(server.getClientCapabilities()),
      answer(question, signal) {
        const { method, params } = labelled(question)
        // The modern era has dropped this field.
        if (params.mode === 'url') params.elicitationId ??= randomUUID()
        return server.request({ method, params }, AS_IT_CAME, { signal, timeout: MAX_TIMER_MS })
      },
    }
    gateway.clients.resident = client
    gateway.declare(client.handlers.capabilities)
    return client
  }
  server.oninitialized = admit
  server.setRequestHandler('logging/setLevel', ({ params: { level } }) => {
    client.logLevel = level
    tellEach(({ router }, run) => router.setLogLevel(run, level))
    return {}
  })
  server.setNotificationHandler('notifications/roots/list_changed', () => {
    tellEach(({ router }, run) => router.announceRoots(run))
  })
  return admit
}
