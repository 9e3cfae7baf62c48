import { MAX_TIMER_MS } from '../support/time.ts'

/** The idle rule: a server stops once nothing has held it for its timeout. */
export class IdleRule {
  #holds = 0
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
    clearTimeout(this.#timer)
    let released = false
    return () => {
      if (released) return
      released = true
      if (--this.#holds === 0) this.#becameIdle()
    }
  }

  /** Resolves once nothing holds the server. */
  async drained(): Promise<void> {
    if (this.#holds > 0) await new Promise<void>((resolve) => this.#waiting.push(resolve))
  }

  #becameIdle(): void {
    for (const resolve of this.#waiting.splice(0)) resolve()
    const ms = this.timeoutMs()
    if (ms === 0) this.stop()
    else if (ms <= MAX_TIMER_MS) this.#timer = setTimeout(this.stop, ms).unref()
  }
}
