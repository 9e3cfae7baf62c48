import type { Visit } from './visit.ts'

/** A server may work on after a cancellation, and may leave a question for just after its answer. */
const AFTER_CANCEL_MS = 60_000
const AFTER_ANSWER_MS = 10_000

/** Until when each conversation, by its number, is in doubt. */
type Doubts = Map<number, number>

/** The conversations whose calls have ended, and that a legacy server may still be working for. */
export class Departures {
  /** Whether the server has been seen to ask outside a call. Time then proves nothing, in any run. */
  #asksLate = false
  /** Those who have used this run. Only numbers are kept, as an identity may be an agent with all its history. */
  #numbers = new WeakMap<object, number>()
  #count = 0
  readonly #cancelled: Doubts = new Map()
  readonly #answered: Doubts = new Map()

  beginRun(): void {
    this.#numbers = new WeakMap()
    this.#count = 0
    this.#cancelled.clear()
    this.#answered.clear()
  }

  add({ caller: { identity }, signal, wasAsked }: Visit): void {
    const number = this.#numbers.get(identity) ?? ++this.#count
    this.#numbers.set(identity, number)
    if (signal.aborted) extend(this.#cancelled, number, AFTER_CANCEL_MS)
    else if (!wasAsked) extend(this.#answered, number, AFTER_ANSWER_MS)
  }

  /** Takes a question that came with no call under way. A cancelled call explains one. */
  noteUnprompted(): void {
    this.#asksLate ||= this.#count > 0 && !hasOther(this.#cancelled)
  }

  mayWorkForOtherThan(identity: object): boolean {
    return hasOther(this.#cancelled, this.#numbers.get(identity))
  }

  mayAskOtherThan(identity: object): boolean {
    const number = this.#numbers.get(identity)
    if (this.#asksLate) return this.#count > (number ? 1 : 0)
    return hasOther(this.#cancelled, number) || hasOther(this.#answered, number)
  }
}

function extend(doubts: Doubts, number: number, ms: number): void {
  const now = performance.now()
  if (!doubts.has(number)) for (const [other, until] of doubts) if (until < now) doubts.delete(other)
  doubts.set(number, now + ms)
}

function hasOther(doubts: Doubts, number?: number): boolean {
  return [...doubts].some(([other, until]) => other !== number && until > performance.now())
}
