// When to read a list again. Some servers announce a change after each reading, or without end, with nothing
// changed. So each reading that finds nothing makes the next one wait longer.

const FIRST_GAP_MS = 50
const GROWTH = 8
const MAX_GAP_MS = 600_000
/** A second announcement is no echo of our own reading, and waits no longer than this. */
const PROMPT_GAP_MS = 1000

export class Rereading {
  /** The reading that is under way. */
  reading?: Promise<void>
  #requests = 0
  #fruitless = 0
  #readAt = Number.NEGATIVE_INFINITY
  #timer?: NodeJS.Timeout

  /** `read` tells whether the list had changed. */
  constructor(private read?: () => Promise<boolean>) {}

  request(): void {
    if (++this.#requests <= 2) this.#plan()
  }

  stop(): void {
    clearTimeout(this.#timer)
    this.read = undefined
  }

  #plan(): void {
    clearTimeout(this.#timer)
    const { read } = this
    if (!read || this.reading || this.#requests === 0) return
    const gapMs = this.#fruitless < 2 ? 0 : FIRST_GAP_MS * GROWTH ** (this.#fruitless - 2)
    const waitMs =
      this.#readAt + Math.min(gapMs, this.#requests > 1 ? PROMPT_GAP_MS : MAX_GAP_MS) - performance.now()
    if (waitMs > 0) this.#timer = setTimeout(() => this.#plan(), waitMs).unref()
    else this.reading = this.#readNow(read)
  }

  async #readNow(read: () => Promise<boolean>): Promise<void> {
    this.#requests = 0
    this.#fruitless = (await read()) ? 0 : this.#fruitless + 1
    this.#readAt = performance.now()
    this.reading = undefined
    if (this.#requests > 0) this.#timer = setTimeout(() => this.#plan(), FIRST_GAP_MS).unref()
  }
}
