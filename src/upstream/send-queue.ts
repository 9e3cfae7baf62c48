import { finishesWithin } from '../support/time.ts'

/** Keeps what goes to a server in order, while the server is not ready for it. */
export class SendQueue {
  readonly #waiting: (() => void)[] = []
  #pauses = 0

  get isOpen(): boolean {
    return this.#pauses === 0
  }

  add(step: () => void): void {
    if (this.isOpen) step()
    else this.#waiting.push(step)
  }

  /** Lets nothing pass until `work` has settled, or the time is up. */
  async pauseUntil(work: Promise<unknown>, limitMs: number): Promise<void> {
    this.#pauses++
    await finishesWithin(work, limitMs).catch(() => {
      // Its owner deals with the failure.
    })
    this.#pauses--
    while (this.isOpen && this.#waiting.length > 0) this.#waiting.shift()?.()
  }
}
