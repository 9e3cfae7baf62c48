import type { UpstreamConfig } from '../config/types.ts'
import { formatDuration, plural } from '../support/text.ts'

/** When a server may start again after trouble: `failureBackoffMs` and `reconnect`. */
export class Recovery {
  /** The last failed start or crash, until a start succeeds. */
  lastError?: string
  #backoffUntil = 0
  /** Crashes, and failed restarts, since the server last proved healthy. */
  #strikes = 0
  #gaveUp = false

  constructor(private readonly config: () => UpstreamConfig) {}

  started(): void {
    this.lastError = undefined
    this.#backoffUntil = 0
  }

  answered(): void {
    this.#strikes = 0
  }

  /** A server that limits its rate of requests is not broken, and says itself how long to wait. */
  startFailed(cause: string, retryAfterMs?: number): void {
    this.lastError = cause
    this.#backoffUntil = performance.now() + (retryAfterMs ?? this.config().failureBackoffMs)
    this.#strikes++
  }

  crashed(cause: string, uptimeMs: number): void {
    this.lastError = cause
    this.#strikes = uptimeMs >= this.config().reconnect.maxDelayMs ? 1 : this.#strikes + 1
    this.#gaveUp = this.#isExhausted()
  }

  /** What went wrong says nothing about now, as after `connect`, an edit or a sign-in. */
  reset(): void {
    this.#backoffUntil = 0
    this.#strikes = 0
    this.#gaveUp = false
  }

  /** Why no automatic start may happen now. */
  backoff(): string | undefined {
    const wait = this.#backoffUntil - performance.now()
    return wait > 0 ? `failed to start, and is not retried for another ${formatDuration(wait)}` : undefined
  }

  /** Why it stays off until `connect`. A proxied server's client has no such way out, and is not held to this. */
  crashLimit(): string | undefined {
    if (!this.#gaveUp) return undefined
    return this.config().reconnect.enabled
      ? `crashed ${plural(this.#strikes, 'time')} in a row (reconnect.maxAttempts), and is not restarted`
      : 'crashed, and reconnect.enabled is false'
  }

  /** The wait before restarting a server that should always run, or undefined when its attempts are used up. */
  restartDelayMs(): number | undefined {
    if (this.#isExhausted()) return undefined
    const { initialDelayMs, maxDelayMs } = this.config().reconnect
    const delay = Math.min(maxDelayMs, initialDelayMs * 2 ** (this.#strikes - 1))
    return Math.max(delay, this.#backoffUntil - performance.now())
  }

  #isExhausted(): boolean {
    return !this.config().reconnect.enabled || this.#strikes > this.config().reconnect.maxAttempts
  }
}
