import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['test/install/*.test.ts'],
    globalSetup: 'test/install/global-setup.ts',
    testTimeout: 300_000,
    maxConcurrency: 2,
  },
})
