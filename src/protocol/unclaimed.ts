// Answers that name no open request, or cannot be read. Each may be noise beside a proper answer, and so waits for
// that. Otherwise its request would wait out its timeout for an answer that has come.
import { setDeadline } from '../support/time.ts'
import type { Envelope } from './envelope.ts'

const WAIT_MS = 1500
const LONG_WAIT_MS = 5000
const MAX_KEPT = 100

export interface Unclaimed<Request> {
  bytes: Buffer
  /** Present if it can serve as the answer, once it is certain whose it is. */
  answer?: Envelope
  /** The requests that it may belong to. */
  candidates: Request[]
}

export class UnclaimedAnswers<Request> {
  /** Each with whether its wait is over. */
  readonly #kept = new Map<Unclaimed<Request>, { isDue: boolean; clear(): void }>()

  /** `settle` gets no answer where several requests cannot be told apart. */
  constructor(private readonly settle: (request: Request, bytes: Buffer, answer?: Envelope) => void) {}

  add(unclaimed: Unclaimed<Request>, isLikelyNoise = false): void {
    if (unclaimed.candidates.length === 0 || this.#kept.size >= MAX_KEPT) return
    const clear = setDeadline(isLikelyNoise ? LONG_WAIT_MS : WAIT_MS, () => {
      state.isDue = true
      this.#decide()
    })
    const state = { isDue: false, clear }
    this.#kept.set(unclaimed, state)
  }

  /** Nothing more will come for this request. */
  hurry(request: Request): void {
    for (const [{ candidates }, state] of this.#kept) state.isDue ||= candidates.includes(request)
    this.#decide()
  }

  /** The request is over, and so is no candidate any more. */
  remove(request: Request): void {
    if (this.#kept.size === 0) return
    for (const [unclaimed, { clear }] of this.#kept) {
      unclaimed.candidates = unclaimed.candidates.filter((other) => other !== request)
      if (unclaimed.candidates.length === 0 && this.#kept.delete(unclaimed)) clear()
    }
    queueMicrotask(() => this.#decide())
  }

  /** Requests are settled once there are as many answers as there are requests that those may belong to. */
  #decide(): void {
    for (const [unclaimed, { isDue }] of this.#kept) {
      const { answer, candidates } = unclaimed
      const rivals = [...this.#kept.keys()].filter((other) =>
        other.candidates.every((request) => candidates.includes(request)),
      )
      if (!isDue || rivals.length < candidates.length) continue
      const { bytes } = rivals.at(-1) ?? unclaimed
      for (const request of candidates) this.settle(request, bytes, rivals.length === 1 ? answer : undefined)
    }
  }
}
