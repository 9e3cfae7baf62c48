import { vi } from 'vitest'

/** Retries an assertion until it holds. The limit is generous, since no test here is about speed. */
export function eventually<T>(assertion: () => T | Promise<T>, timeout = 15_000) {
  return vi.waitFor(assertion, { timeout, interval: 25 })
}
