import type { InFlightCall } from './in-flight-call.ts'

/** A server may work on after a cancellation. */
const AFTER_CANCEL_MS = 60_000

/** The conversations whose calls have ended, and that a legacy server may still be working for. */
export class CancelledCalls {
  /** Whether the server has been seen to ask outside a call. Time then proves nothing, in any run. */
  #asksLate = false
  /** Those who have used this run. Only numbers are kept, as an identity may be an agent with all its history. */
  #numbers = new WeakMap<object, number>()
  #count = 0
  /** Until when each conversation that cancelled a call is in doubt. */
  readonly #cancelled = new Map<number, number>()

  beginRun(): void {
    this.#numbers = new WeakMap()
    this.#count = 0
    this.#cancelled.clear()
  }

  add({ caller: { identity }, signal }: InFlightCall): void {
    const number = this.#numbers.get(identity) ?? ++this.#count
    this.#numbers.set(identity, number)
    if (signal.aborted) this.#cancelled.set(number, performance.now() + AFTER_CANCEL_MS)
  }

  /** Takes a question that came with no call under way. A cancelled call explains one. */
  noteUnprompted(): void {
    this.#asksLate ||= this.#count > 0 && this.#inDoubt().length === 0
  }

  mayWorkForOtherThan(identity: object): boolean {
    return this.#inDoubt().some((number) => number !== this.#numbers.get(identity))
  }

  mayAskOtherThan(identity: object): boolean {
    if (this.#asksLate) return this.#count > (this.#numbers.has(identity) ? 1 : 0)
    return this.mayWorkForOtherThan(identity)
  }

  #inDoubt(): number[] {
    for (const [number, until] of this.#cancelled)
      if (until < performance.now()) this.#cancelled.delete(number)
    return [...this.#cancelled.keys()]
  }
}
