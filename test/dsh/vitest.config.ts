import { defineConfig } from 'vitest/config'
import { WHEEL_VERSIONS } from '../../scripts/dsh-wheels.js'

// The DSH tests of `npm test`, once for each version that is published as a wheel.
export default defineConfig({
  test: {
    maxWorkers: 3,
    projects: WHEEL_VERSIONS.map((version) => ({
      test: {
        name: version,
        env: { TEST_DSH_WHEEL: version },
        include: ['test/{dsh,reload}/*.test.ts', 'test/*/dsh.test.ts', 'test/measure/profile.test.ts'],
        exclude: ['test/reload/serve.test.ts'],
        globalSetup: 'test/support/global-setup.ts',
        testTimeout: 90_000,
        hookTimeout: 120_000,
      },
    })),
  },
})
