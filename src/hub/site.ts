import type { IncomingMessage, ServerResponse } from 'node:http'
import { boardHandlers } from '../dashboard/board.ts'
import { serveSite } from '../dashboard/site.ts'
import { checkToken } from '../serve/http/access.ts'
import type { Hub } from './hub.ts'

export type HubSite = (request: IncomingMessage, response: ServerResponse) => Promise<void>

/** The hub's page. It has the dashboard's calls alone, so the hub never takes a command. */
export function hubSite(hub: Hub): HubSite {
  const { token, source } = hub.options
  const handlers = boardHandlers(() => ({
    gateway: hub.gateway.common,
    config: hub.config,
    processes: hub.pool.processes,
    failures: hub.pool.failures,
    owner: { kind: 'hub', source: source ?? '', sessions: hub.sessions.size },
  }))
  const authorize = (request: IncomingMessage): void =>
    token && checkToken(request, token.value, 'that the hub named when it started')
  return (request, response) => serveSite({ kind: 'hub', handlers, authorize }, request, response)
}
