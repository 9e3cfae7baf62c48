import type { Visit } from './visit.ts'

/** A server may work on after a cancellation, and may leave a question for just after its answer. */
const AFTER_CANCEL_MS = 60_000
const AFTER_ANSWER_MS = 10_000

/** The conversations whose calls have ended, and that a legacy server may still be working for. */
export class Departures {
  /** Whether the server has been seen to ask outside a call. Time then proves nothing, in any run. */
  #asksLate = false
  #earlier = new WeakSet<object>()
  #count = 0
  readonly #cancelled = new Map<object, number>()
  readonly #answered = new Map<object, number>()

  beginRun(): void {
    this.#earlier = new WeakSet()
    this.#count = 0
    this.#cancelled.clear()
    this.#answered.clear()
  }

  add({ caller: { identity }, signal, wasAsked }: Visit): void {
    if (!this.#earlier.has(identity)) this.#count++
    this.#earlier.add(identity)
    if (signal.aborted) extend(this.#cancelled, identity, AFTER_CANCEL_MS)
    else if (!wasAsked) extend(this.#answered, identity, AFTER_ANSWER_MS)
  }

  /** Takes a question that came with no call under way. A cancelled call explains one. */
  noteUnprompted(): void {
    this.#asksLate ||= this.#count > 0 && !hasOther(this.#cancelled)
  }

  mayWorkForOtherThan(identity: object): boolean {
    return hasOther(this.#cancelled, identity)
  }

  mayAskOtherThan(identity: object): boolean {
    if (this.#asksLate) return this.#count > (this.#earlier.has(identity) ? 1 : 0)
    return this.mayWorkForOtherThan(identity) || hasOther(this.#answered, identity)
  }
}

/** Keeps the map in order of time, so that what has lapsed is at its start. */
function extend(until: Map<object, number>, identity: object, ms: number): void {
  const now = performance.now()
  until.delete(identity)
  until.set(identity, now + ms)
  for (const [oldest, at] of until) {
    if (at > now) break
    until.delete(oldest)
  }
}

function hasOther(until: Map<object, number>, identity?: object): boolean {
  return [...until].some(([other, at]) => other !== identity && at > performance.now())
}
