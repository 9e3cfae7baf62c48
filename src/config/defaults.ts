// The defaults that the wrapper needs too. It has no config, and loads no schema.
import type { OutputGuardConfig, ReconnectPolicy } from './types.ts'

export const DEFAULT_IDLE_MINUTES = 10
export const DEFAULT_FAILURE_BACKOFF_MS = 60_000
export const DEFAULT_RECONNECT: ReconnectPolicy = {
  enabled: true,
  initialDelayMs: 500,
  maxDelayMs: 30_000,
  maxAttempts: 10,
}
export const DEFAULT_OUTPUT_GUARD: OutputGuardConfig = { enabled: true, maxBytes: 51_200, maxLines: 2000 }
