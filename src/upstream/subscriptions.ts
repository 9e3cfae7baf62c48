import { type Envelope, envelopeOf, fieldAt } from '../protocol/envelope.ts'
import { EMPTY, type Outcome } from '../protocol/outcome.ts'
import { type Listen, listen } from './listen.ts'
import type { Run } from './run.ts'

export type OnUpdate = (notification: Envelope) => void

interface Watched {
  listeners: Set<OnUpdate>
  /** On the latest run. */
  open: Listen
}

/** The resources that clients watch on one server. It keeps running for them, and a new run takes them over. */
export class Subscriptions {
  readonly #watched = new Map<string, Watched>()

  constructor(private readonly timeoutMs: () => number) {}

  get size(): number {
    return this.#watched.size
  }

  /** Gives the server's answer. Without a result, the listener is not kept. */
  async add(run: Run, uri: string, listener: OnUpdate): Promise<Outcome> {
    const watched = this.#watched.get(uri) ?? { listeners: new Set(), open: this.#open(run, uri, false) }
    this.#watched.set(uri, watched)
    watched.listeners.add(listener)
    const outcome = await watched.open.opened
    if (outcome.result === undefined) this.remove(uri, listener)
    return outcome
  }

  remove(uri: string, listener: OnUpdate): Outcome {
    const watched = this.#watched.get(uri)
    if (watched?.listeners.delete(listener) && watched.listeners.size === 0) {
      this.#watched.delete(uri)
      watched.open.end()
    }
    return EMPTY
  }

  removeAll(listener: OnUpdate): void {
    for (const uri of this.#watched.keys()) this.remove(uri, listener)
  }

  /** Returns the function that renews, on a new run, the subscriptions that there are now. */
  carryOver(run: Run): () => void {
    const carried = [...this.#watched]
    return () => {
      for (const [uri, watched] of carried.filter(([uri, watched]) => this.#watched.get(uri) === watched)) {
        watched.open = this.#open(run, uri, true)
        // The resource may have changed while no server ran.
        void watched.open.opened.then(({ result }) => result && this.deliver(updateOf(uri)))
      }
    }
  }

  /** An update may name a part of the resource that is watched: `a/b/c` for `a/b`, though not `a/bc`. */
  deliver(notification: Envelope): void {
    const uri = fieldAt(notification, ['params', 'uri'])
    if (typeof uri !== 'string') return
    const concerns = (whole: string): boolean =>
      uri === whole || (uri.startsWith(whole) && /[/?#:]/.test(uri.slice(whole.length - 1, whole.length + 1)))
    const concerned = [...this.#watched].flatMap(([whole, { listeners }]) =>
      concerns(whole) ? [...listeners] : [],
    )
    for (const listener of new Set(concerned)) listener(notification)
  }

  clear(): void {
    this.#watched.clear()
  }

  #open(run: Run, uri: string, skipsQueue: boolean): Listen {
    const release = run.idle.holdLasting()
    const timeoutMs = this.timeoutMs()
    const { opened, end } =
      run.lister.listing?.era === 'modern'
        ? listen(run, { resourceSubscriptions: [uri] }, timeoutMs, (update) =>
            this.deliver(update ?? updateOf(uri)),
          )
        : {
            opened: run.ask('resources/subscribe', { uri }, { skipsQueue, timeoutMs }),
            end: () =>
              void opened.then(({ result }) => void (result && run.ask('resources/unsubscribe', { uri }))),
          }
    return {
      opened,
      end() {
        end()
        release()
      },
    }
  }
}

function updateOf(uri: string): Envelope {
  return envelopeOf({ method: 'notifications/resources/updated', params: { uri } })
}
