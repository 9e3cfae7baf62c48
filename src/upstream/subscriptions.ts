import type { JsonObject } from '../support/json.ts'
import type { Session } from './session/session.ts'

export type OnUpdate = (params: JsonObject & { uri: string }) => void

interface Watched {
  listeners: Set<OnUpdate>
  /** Resolves with the function that ends it on the server. */
  opened: Promise<() => unknown>
  release(): void
}

/** The resources that clients watch on one server. It keeps running for them, and a new run takes them over. */
export class Subscriptions {
  readonly #watched = new Map<string, Watched>()

  constructor(
    private readonly timeoutMs: number,
    private readonly hold: () => () => void,
  ) {}

  get size(): number {
    return this.#watched.size
  }

  /** Returns the function that ends this listener's subscription. */
  async add(session: Session, uri: string, listener: OnUpdate): Promise<() => void> {
    const watched = this.#watched.get(uri) ?? {
      listeners: new Set(),
      opened: session.subscribe(uri, this.timeoutMs),
      release: this.hold(),
    }
    this.#watched.set(uri, watched)
    watched.listeners.add(listener)
    const remove = (): void => {
      watched.listeners.delete(listener)
      if (watched.listeners.size > 0 || this.#watched.get(uri) !== watched) return
      this.#watched.delete(uri)
      watched.opened.then((end) => end()).catch(() => 'it has ended already')
      watched.release()
    }
    await watched.opened.catch((error: unknown) => {
      remove()
      throw error
    })
    return remove
  }

  renew(session: Session): void {
    for (const [uri, watched] of this.#watched) {
      watched.opened = session.subscribe(uri, this.timeoutMs)
      // The resource may have changed while no server ran.
      watched.opened.then(() => this.deliver({ uri })).catch(() => 'the next run tries again')
    }
  }

  /** An update may be about a part of the resource that is watched. */
  deliver({ _meta, uri, ...params }: JsonObject): void {
    if (typeof uri !== 'string') return
    const exact = this.#watched.get(uri)
    const concerned = exact
      ? [exact]
      : [...this.#watched].flatMap(([key, one]) => (uri.startsWith(key) ? one : []))
    for (const { listeners } of concerned) for (const listener of listeners) listener({ ...params, uri })
  }

  clear(): void {
    for (const { release } of this.#watched.values()) release()
    this.#watched.clear()
  }
}
