import { test as base } from 'vitest'
import { Workspace } from './workspace.ts'

export { describe, expect } from 'vitest'
export { eventually } from './eventually.ts'

/** A test that may ask for a workspace of its own, as `w`. */
export const test = base.extend<{ w: Workspace }>({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's dependencies from this pattern.
  w: async ({}, use) => {
    const workspace = new Workspace()
    await use(workspace)
    await workspace.dispose()
  },
})
