import { defineConfig } from 'vitest/config'

export default defineConfig({
  // One at a time: on a busy machine, these clients give up on a server that starts slowly.
  test: { include: ['test/clients/*.test.ts'], testTimeout: 180_000, maxWorkers: 1 },
})
