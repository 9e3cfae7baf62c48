import type { IncomingMessage } from 'node:http'
import { SESSION_NOT_FOUND } from '../protocol/error-codes.ts'
import { LEGACY_REVISIONS } from '../protocol/modern.ts'
import { HttpRefusal } from '../serve/http/messages.ts'
import type { Endpoint } from './endpoint.ts'
import { Session } from './session.ts'

/** The open sessions. None expires by itself, since some clients never recover from that. */
export class Sessions {
  readonly #open = new Map<string, { session: Session; endpoint: Endpoint }>()
  readonly #closing = new Set<Promise<void>>()

  constructor(
    private readonly max: number,
    private readonly restAfterMs: number,
  ) {}

  get size(): number {
    return this.#open.size
  }

  create(endpoint: Endpoint): Session {
    if (this.#open.size >= this.max) this.#makeRoom()
    const session = new Session((send) => endpoint.openSession(send), this.restAfterMs)
    this.#open.set(session.id, { session, endpoint })
    return session
  }

  find({ headers }: IncomingMessage, endpoint: Endpoint): Session {
    const { 'mcp-session-id': id, 'mcp-protocol-version': revision } = headers as Record<
      string,
      string | undefined
    >
    if (!id)
      throw new HttpRefusal(400, 'Send initialize first, and then its Mcp-Session-Id with every request.')
    const found = this.#open.get(id)
    if (found?.endpoint !== endpoint)
      throw new HttpRefusal(404, 'There is no such session. Send initialize again.', {
        code: SESSION_NOT_FOUND,
      })
    if (
      revision !== undefined &&
      revision !== found.session.revision &&
      !LEGACY_REVISIONS.includes(revision)
    ) {
      throw new HttpRefusal(400, `A session takes these protocol versions: ${LEGACY_REVISIONS.join(', ')}.`)
    }
    return found.session
  }

  end(session: Session): void {
    if (!this.#open.delete(session.id)) return
    const closed = session.close().finally(() => this.#closing.delete(closed))
    this.#closing.add(closed)
  }

  /** Ends the sessions of one endpoint, or all. Resolves when their processes are gone. */
  async endAll(of?: Endpoint): Promise<void> {
    for (const { session, endpoint } of this.#open.values()) if (!of || endpoint === of) this.end(session)
    await Promise.all(this.#closing)
  }

  /** Most clients leave without ending their session, so the one that has rested longest gives way. */
  #makeRoom(): void {
    const quietSince = ({ idleTimer }: Session): number => idleTimer.since ?? Number.POSITIVE_INFINITY
    const oldest = [...this.#open.values()]
      .map(({ session }) => session)
      .reduce((a, b) => (quietSince(b) < quietSince(a) ? b : a))
    if (performance.now() - quietSince(oldest) >= this.restAfterMs) return void this.end(oldest)
    throw new HttpRefusal(
      503,
      `The hub is at its limit of ${this.max} sessions. Close a client, or raise --max-sessions.`,
      {
        headers: { 'retry-after': '60' },
      },
    )
  }
}
