/** Calls back once nobody has been present for a while. */
export class IdleTimer {
  /** When the last one left. Undefined while somebody is present. */
  since?: number
  #present = 0
  #timer?: NodeJS.Timeout

  constructor(
    private readonly ms: number,
    private readonly onSilent: () => void,
  ) {}

  enter(): void {
    this.#present++
    this.since = undefined
  }

  readonly leave = (): void => {
    if (--this.#present > 0) return
    this.since = performance.now()
    this.#timer =
      this.#timer?.refresh() ?? setTimeout(() => this.#present === 0 && this.onSilent(), this.ms).unref()
  }

  /** It never calls back after this. */
  end(): void {
    this.#present = Number.POSITIVE_INFINITY
    clearTimeout(this.#timer)
  }
}
