import { formatDuration } from '../../support/text.ts'
import { finishesWithin } from '../../support/time.ts'
import { type Entry, fiberOf, phaseOf, stateOf } from '../compat/cordis.ts'
import { ROW_ID } from './definition.ts'

/**
 * Stops and starts one entry by its `disabled` option. Disposing of its fiber directly would make the loader
 * rewrite the profile. No step takes longer than `timeoutMs`, since calls are waiting.
 */
export class Lifecycle {
  readonly #disabled: unknown

  constructor(
    readonly entry: Entry,
    private readonly timeoutMs: number,
  ) {
    this.#disabled = entry.options.disabled
  }

  /** A disposal that hangs is left behind. */
  async stop(): Promise<void> {
    const { entry } = this
    const fiber = fiberOf(entry)
    const stopping = entry.update({ disabled: true }).then(async () => {
      while (fiber?.inertia) await fiber.inertia
    })
    if (!(await finishesWithin(stopping, this.timeoutMs))) this.#resetOptionAfter(stopping)
  }

  async start(): Promise<void> {
    const { entry } = this
    // From 0.2 the loader does not wait for the apply, and only logs a failed import.
    const starting = entry.update({ disabled: this.#disabled ?? null }).then(async () => {
      const fiber = stateOf(entry)
      if (!fiber?.uid) throw new Error('DSH did not load it, and may have logged why')
      await fiber.await()
    })
    await this.#apply(starting)
  }

  /** Applies the loaded code again. */
  async reapply(): Promise<void> {
    const fiber = stateOf(this.entry)
    // After 0.2.1, a fiber that has failed ignores a restart.
    const canRestart = fiber?.uid && phaseOf(this.entry) !== 'failed'
    await (canRestart ? this.#apply(fiber.restart()) : this.stop().then(() => this.start()))
  }

  /** The loader leaves an entry disabled when it fails to start. The user never asked for that. */
  resetOption(): void {
    if (this.#disabled === undefined) delete this.entry.options.disabled
    else this.entry.options.disabled = this.#disabled
  }

  async #apply(applying: Promise<void>): Promise<void> {
    const { entry } = this
    if (await finishesWithin(applying, this.timeoutMs)) return
    // Cordis would wait for the hung apply before it undoes what that has registered.
    const fiber = stateOf(entry)
    if (fiber) fiber.inertia = undefined
    entry._initTask = undefined
    this.#resetOptionAfter(applying)
    throw new Error(tooSlow(this.timeoutMs))
  }

  /** An update that ends late still writes its outcome into the options. */
  #resetOptionAfter(update: Promise<void>): void {
    void Promise.allSettled([update]).then(() => this.resetOption())
  }
}

export function tooSlow(timeoutMs: number): string {
  return `it did not finish within ${formatDuration(timeoutMs)} (timeoutMs on row ${ROW_ID})`
}
