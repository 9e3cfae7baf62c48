import { randomUUID } from 'node:crypto'
import type { Server } from '@modelcontextprotocol/server'
import type { Gateway } from '../gateway/gateway.ts'
import { MAX_TIMER_MS } from '../support/time.ts'
import { abilitiesOf } from '../upstream/abilities.ts'
import type { CallOptions, Clients } from '../upstream/caller.ts'
import { AS_IT_CAME } from '../wire/mcp.ts'
import { isLogged, labelled, notifyVia } from './passing-on.ts'

/**
 * Makes a legacy client the gateway's one conversation, which can be asked and told things at any time.
 * Returns the function that gives it as a caller.
 */
export function admitLegacyClient(gateway: Gateway, server: Server): () => CallOptions {
  const notify = notifyVia((notification) => server.notification(notification))
  const sessions = () => gateway.roster.backends.flatMap(({ upstream }) => upstream.run?.session ?? [])
  const client: NonNullable<Clients['resident']> = {
    identity: server,
    onLog: (params) =>
      isLogged(params, client.logLevel ?? 'debug') && notify('notifications/message', params),
    onUrlDone: (params) => notify('notifications/elicitation/complete', params),
  }
  const admit = (): CallOptions => {
    if (client.respondent || !server.getClientCapabilities()) return client
    client.respondent = {
      abilities: abilitiesOf(server.getClientCapabilities()),
      answer(question, signal) {
        const { method, params } = labelled(question)
        // The modern era has dropped this field.
        if (params.mode === 'url') params.elicitationId ??= randomUUID()
        return server.request({ method, params }, AS_IT_CAME, { signal, timeout: MAX_TIMER_MS })
      },
    }
    gateway.clients.resident = client
    gateway.declare(client.respondent.abilities)
    return client
  }
  server.oninitialized = admit
  server.setRequestHandler('logging/setLevel', ({ params: { level } }) => {
    client.logLevel = level
    for (const session of sessions()) session.setLogLevel(level)
    return {}
  })
  server.setNotificationHandler('notifications/roots/list_changed', () => {
    for (const session of sessions()) session.announceRoots()
  })
  return admit
}
