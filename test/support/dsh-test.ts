import { inject } from 'vitest'
import { DSH_NODE, Dsh } from './dsh.ts'
import { test as base } from './test.ts'

/** A test that may ask for real DSH with our tarball installed, as `dsh`. It is never skipped in CI. */
export const test = base
  .extend<{ dsh: Dsh }>({ dsh: ({ w }, use) => use(new Dsh(w, inject('dshHome'))) })
  .skipIf(!DSH_NODE)
