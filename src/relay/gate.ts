import { finishesWithin } from '../support/time.ts'

/** Keeps what goes to a server in order, while the server is not ready for it. */
export class Gate {
  readonly #waiting: (() => void)[] = []
  #bars = 0

  get isOpen(): boolean {
    return this.#bars === 0
  }

  pass(step: () => void, place: 'last' | 'first' = 'last'): void {
    if (this.isOpen) step()
    else if (place === 'last') this.#waiting.push(step)
    else this.#waiting.unshift(step)
  }

  /** Lets nothing pass until `work` has settled, or the time is up. */
  async barUntil(work: Promise<unknown>, limitMs: number): Promise<void> {
    this.#bars++
    await finishesWithin(work, limitMs).catch(() => 'its owner deals with the failure')
    this.#bars--
    while (this.isOpen && this.#waiting.length > 0) this.#waiting.shift()?.()
  }
}
