import { setDeadline } from '../../support/time.ts'
import type { CallOptions } from './caller.ts'

let calls = 0

/** One request's stay with a server. Its clock stands still while a person is being asked. */
export class InFlightCall {
  readonly id = ++calls
  readonly #over = new AbortController()
  readonly #cancel = (): void => this.#over.abort(this.caller.signal?.reason)
  #isEnded = false
  #questions = 0
  #limitMs?: number
  #clearDeadline?: () => void

  constructor(
    readonly caller: CallOptions,
    /** Takes what the caller should be told beside the result. */
    readonly onNotice?: (notice: string) => void,
  ) {
    if (caller.signal?.aborted) this.#cancel()
    caller.signal?.addEventListener('abort', this.#cancel)
  }

  /** Aborts when the request is cancelled or overdue, or ends with a question open. */
  get signal(): AbortSignal {
    return this.#over.signal
  }

  get isAsked(): boolean {
    return this.#questions > 0
  }

  startClock(limitMs: number): void {
    this.#limitMs = limitMs
    this.resetClock()
  }

  resetClock(): void {
    this.#clearDeadline?.()
    if (this.#limitMs === undefined || this.isAsked || this.#isEnded) return
    this.#clearDeadline = setDeadline(this.#limitMs, () => this.#over.abort('it timed out'))
  }

  /** Stops the clock until the returned function is called. The server then has its full time again. */
  pause(): () => void {
    this.#questions++
    this.resetClock()
    return () => {
      this.#questions--
      this.resetClock()
    }
  }

  end(): void {
    this.#isEnded = true
    this.#clearDeadline?.()
    this.caller.signal?.removeEventListener('abort', this.#cancel)
    if (this.isAsked) this.#over.abort('its call has ended')
  }
}
