import { MAX_TIMER_MS } from '../../support/time.ts'
import { LIMITS } from './limits.ts'

/** A script's timers. Only the time in which it waits for nothing else counts towards their limit. */
export class Timers {
  readonly #set = new Map<number, { timer: NodeJS.Timeout; dueAt: number }>()
  #waitedMs = 0

  constructor(private readonly fire: (id: number) => void) {}

  get size(): number {
    return this.#set.size
  }

  add(id: number, ms: number): void {
    const delay = Math.min(Math.max(1, ms), MAX_TIMER_MS)
    const timer = setTimeout(() => this.#set.delete(id) && this.fire(id), delay)
    this.#set.set(id, { timer, dueAt: performance.now() + delay })
  }

  remove(id: number): void {
    clearTimeout(this.#set.get(id)?.timer)
    this.#set.delete(id)
  }

  /** The script now waits for the first of them. Tells whether it may. */
  awaitFirst(): boolean {
    let first = Number.POSITIVE_INFINITY
    for (const { dueAt } of this.#set.values()) first = Math.min(first, dueAt)
    this.#waitedMs += Math.max(1, first - performance.now())
    return this.#waitedMs <= LIMITS.sleepMs
  }

  clear(): void {
    for (const id of this.#set.keys()) this.remove(id)
  }
}
