/** Node fires a longer timer at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1
const LATE_MS = 100
const AFTER_SUSPEND_MS = 5000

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
      clear()
      signal?.removeEventListener('abort', abort)
      finish()
    }
    const abort = (): void => settle(() => reject(signal?.reason))
    const clear = setDeadline(ms, () => settle(() => resolve(false)))
    work.then(
      () => settle(() => resolve(true)),
      (error: unknown) => settle(() => reject(error)),
    )
    if (signal?.aborted) abort()
    else signal?.addEventListener('abort', abort)
  })
}

/** The wait before a stream of notifications is opened again. */
export function reopenDelayMs(failures: number): number {
  return Math.min(30_000, 1000 * 2 ** failures)
}

/**
 * A timer for giving up on an answer. One that fires late was held up by a suspend or a busy host, and so was the
 * answer, which may be in the pipe. The wait then starts again, once. Returns the function that clears it.
 */
export function setDeadline(ms: number, onDue: () => void): () => void {
  const dueAt = performance.now() + ms
  let timer = setTimeout(
    () => {
      if (performance.now() - dueAt < LATE_MS) onDue()
      else timer = setTimeout(onDue, Math.min(ms, AFTER_SUSPEND_MS))
    },
    Math.min(ms, MAX_TIMER_MS),
  )
  return () => clearTimeout(timer)
}

export function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms))
}
