import type { UpstreamConfig } from '../config/types.ts'
import { MAX_TIMER_MS } from '../support/time.ts'

/** What a run has been asked for, and through which mode. */
export type Use = 'listing' | 'gateway' | 'proxied read' | 'proxied call'

/** Long enough for a client's next request, and for a server that adds its tools a moment late. */
const AFTER_LISTING_MS = 2000
const NEVER = Number.POSITIVE_INFINITY

/** How long an unused run lasts. A proxied server's client has not agreed to lose state, unless its entry says so. */
export function idleMsOf(config: UpstreamConfig, uses: Set<Use>, watchMs = 0): number {
  if (uses.size === 1) return Math.max(AFTER_LISTING_MS, watchMs)
  const mayStop = !uses.has('proxied call') || config.hasOwnIdleTimeout || config.stateless
  return (mayStop && config.idleMs) || NEVER
}

/** The idle rule: a server stops once nothing has held it for its timeout. */
export class IdleRule {
  /** When the last hold ended. Undefined while there is one. */
  since?: number
  #holds = 0
  readonly #lasting = new Set<() => void>()
  #timer?: NodeJS.Timeout
  #waiting: (() => void)[] = []

  /** `timeoutMs` is asked each time that the last hold ends. Infinity never stops the server. */
  constructor(
    private readonly timeoutMs: () => number,
    private readonly stop: () => void,
  ) {}

  /** Keeps the server running until the returned function is called. Calling that again does nothing. */
  hold(): () => void {
    this.#holds++
    this.since = undefined
    clearTimeout(this.#timer)
    const release = (): void => {
      if (released) return
      released = true
      this.#lasting.delete(release)
      if (--this.#holds === 0) this.#becameIdle()
    }
    let released = false
    return release
  }

  /** A hold for something that may never end by itself, such as a subscription. A stop does not wait for it. */
  holdLasting(): () => void {
    const release = this.hold()
    this.#lasting.add(release)
    return release
  }

  releaseLasting(): void {
    for (const release of this.#lasting) release()
  }

  /** Starts the wait again, with the timeout as it is now. */
  restart(): void {
    this.hold()()
  }

  /** Resolves once nothing holds the server. */
  async drained(): Promise<void> {
    if (this.#holds > 0) await new Promise<void>((resolve) => this.#waiting.push(resolve))
  }

  #becameIdle(): void {
    this.since = performance.now()
    for (const resolve of this.#waiting.splice(0)) resolve()
    const ms = this.timeoutMs()
    if (ms <= MAX_TIMER_MS) this.#timer = setTimeout(this.stop, ms).unref()
  }
}
