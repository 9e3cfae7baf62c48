import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['test/python/*.test.ts'],
    globalSetup: 'test/support/global-setup.ts',
    testTimeout: 240_000,
    hookTimeout: 120_000,
    maxWorkers: 2,
    maxConcurrency: 2,
  },
})
