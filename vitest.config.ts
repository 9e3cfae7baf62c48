import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: [
      '**/node_modules/**',
      'test/clients/**',
      'test/conformance/**',
      'test/install/**',
      'test/python/**',
      'test/real/**',
    ],
    globalSetup: 'test/support/global-setup.ts',
    testTimeout: 90_000,
    hookTimeout: 120_000,
    // Tests mostly wait for real processes, so more workers than cores pays.
    maxWorkers: 3,
  },
})
