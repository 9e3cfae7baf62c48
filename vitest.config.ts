import { defineConfig } from 'vitest/config'

export default defineConfig({
  // Tests mostly wait for real processes, so more workers than cores pays.
  test: { include: ['test/**/*.test.ts'], testTimeout: 60_000, hookTimeout: 120_000, maxWorkers: 3 },
})
