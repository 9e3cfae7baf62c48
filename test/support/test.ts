import { test as base, vi } from 'vitest'
import { Workspace } from './workspace.ts'

export { describe, expect } from 'vitest'

/** A test that may ask for a workspace of its own, as `w`. */
export const test = base.extend<{ w: Workspace }>({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's dependencies from this pattern.
  w: async ({}, use) => {
    const workspace = new Workspace()
    await use(workspace)
    await workspace.dispose()
  },
})

/** Retries an assertion until it holds. The limit is generous, since no test here is about speed. */
export function eventually<T>(assertion: () => T | Promise<T>, timeout = 15_000) {
  return vi.waitFor(assertion, { timeout, interval: 25 })
}
