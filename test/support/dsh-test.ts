import { inject } from 'vitest'
import { DSH_MAJORS, nodeOfMajor } from '../../scripts/nodes.js'
import { DSH_NODE, Dsh } from './dsh.ts'
import { fromNpm, since } from './dsh-release.ts'
import { test as base } from './test.ts'

/** A test that may ask for real DSH with our tarball installed, as `dsh`. It is never skipped in CI. */
export const test = base
  .extend<{ dsh: Dsh }>({ dsh: ({ w }, use) => use(new Dsh(w, inject('dshHome'))) })
  .skipIf(!DSH_NODE)

/** The same test for each Node version that DSH supports. A single executable has only its own. */
export const testOnEachNode = since('0.1.5')
  ? [{ major: 'as bundled', test }]
  : DSH_MAJORS.map((major) => {
      const node = nodeOfMajor(major)
      const test = base.extend<{ dsh: Dsh }>({
        dsh: ({ w }, use) => use(new Dsh(w, inject('dshHome'), fromNpm(node))),
      })
      return { major: String(major), test: test.skipIf(!node) }
    })
