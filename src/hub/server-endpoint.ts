import { hidesText } from '../clients/quirks.ts'
import type { ServerConfig } from '../config/types.ts'
import type { Conversation, Exchanger, Send } from '../protocol/conversation.ts'
import { toLine } from '../protocol/envelope.ts'
import { changeMethod } from '../protocol/mcp.ts'
import { ClientSession } from '../proxy/client-session.ts'
import { changedByFilter } from '../proxy/filter.ts'
import { bridgeToLegacy } from '../proxy/modern-bridge.ts'
import { McpProxy } from '../proxy/proxy.ts'
import { eraOf, type Sharing } from '../upstream/handshake.ts'
import { CallerState } from '../upstream/lost-state.ts'
import type { Lease, Pool } from '../upstream/pool.ts'
import { EDIT_DRAIN_MS, type Endpoint, type OpenExchanger } from './endpoint.ts'
import { IdleTimer } from './idle-timer.ts'

/** How long requests get to finish when their client leaves or goes silent. */
const PARTING_MS = 2000

/** `/mcp/SERVER`: one server under its own names. */
export class ServerEndpoint implements Endpoint {
  readonly #sessions = new Map<Send, Lease>()
  /** What modern clients use. They cannot be told apart, so together they are one client. */
  readonly #modern = new Map<Sharing, { lease: Lease; idleTimer: IdleTimer }>()
  readonly #bridged = new CallerState()

  constructor(
    public config: ServerConfig,
    private readonly pool: Pool,
    private readonly restAfterMs: number,
  ) {}

  openSession(send: Send): Conversation {
    const { config, pool } = this
    const lease: Lease = config.shared
      ? pool.share(config, 'either era')
      : pool.own(config, new ClientSession(() => lease.upstream))
    const proxy = new McpProxy(lease.upstream, { send, state: new CallerState(), hidesText })
    this.#sessions.set(send, lease)
    return {
      rest: () => lease.rest(PARTING_MS),
      receive(line) {
        lease.use()
        proxy.receive(line)
      },
      close: () => {
        this.#sessions.delete(send)
        proxy.close()
        return lease.close(PARTING_MS)
      },
    }
  }

  /**
   * A process keeps to the era of its first request, and may keep one browser whichever that is. So a server that
   * has sessions is used by modern clients together only if it is shared, keeps nothing, or has no process of ours.
   */
  async stateless(): Promise<OpenExchanger | undefined> {
    const { shared, stateless, launch } = this.config
    const hasProcess = launch.transport === 'stdio'
    const sharing = !hasProcess || (stateless && !shared) ? 'modern' : 'either era'
    const { lease } = this.#held(sharing)
    if ((await eraOf(lease.upstream)) === 'modern') return (send) => this.#open(sharing, send)
    if (shared)
      return (send) => bridgeToLegacy((inner) => this.#open('either era', inner, this.#bridged), send)
    // The client is about to start its own copy, and some servers hold a lock or a port.
    await lease.rest(PARTING_MS)
    return undefined
  }

  /** Sessions go on. If the launch is another, their next call starts the server as it is now configured. */
  reconfigure(config: ServerConfig): void {
    const changed = changedByFilter(this.config, config)
    this.config = config
    for (const [send, { upstream }] of this.#sessions) {
      if (!config.shared) upstream.reconfigure(config, EDIT_DRAIN_MS)
      for (const kind of changed) send(toLine({ method: changeMethod(kind) }))
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.#modern.values()].map(({ lease }) => lease.close(PARTING_MS)))
  }

  #held(sharing: Sharing): { lease: Lease; idleTimer: IdleTimer } {
    const known = this.#modern.get(sharing)
    if (known) return known
    const lease = this.pool.share(this.config, sharing)
    const held = { lease, idleTimer: new IdleTimer(this.restAfterMs, () => void lease.rest(PARTING_MS)) }
    this.#modern.set(sharing, held)
    return held
  }

  /** A modern server needs no `state`: it may keep none between requests, except under a handle. */
  #open(sharing: Sharing, send: Send, state?: CallerState): Exchanger {
    const { lease, idleTimer } = this.#held(sharing)
    const proxy = new McpProxy(lease.upstream, { send, state, hidesText })
    lease.use()
    idleTimer.enter()
    return {
      receive: (line) => proxy.receive(line),
      close() {
        proxy.close()
        idleTimer.leave()
      },
    }
  }
}
