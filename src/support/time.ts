/** Node fires a longer timer at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1

/** A timeout as users write it, where 0 means none, in the form that timers take. */
export function timerMs(ms: number): number {
  return ms === 0 ? MAX_TIMER_MS : Math.min(ms, MAX_TIMER_MS)
}

/**
 * Waits for `work` for at most `ms`, and tells whether it finished. The work itself goes on.
 * Rejects if the work does, or when `signal` aborts.
 */
export function finishesWithin(work: Promise<unknown>, ms: number, signal?: AbortSignal): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const settle = (finish: () => void): void => {
      clearTimeout(timer)
      signal?.removeEventListener('abort', abort)
      finish()
    }
    const abort = (): void => settle(() => reject(signal?.reason))
    const timer = setTimeout(() => settle(() => resolve(false)), Math.min(ms, MAX_TIMER_MS))
    work.then(
      () => settle(() => resolve(true)),
      (error: unknown) => settle(() => reject(error)),
    )
    if (signal?.aborted) abort()
    else signal?.addEventListener('abort', abort)
  })
}

export function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms))
}
