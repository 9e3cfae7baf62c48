import type { ServerConfig } from '../config/types.ts'

const DEFAULT_TIMEOUT_MS = 60_000

/** The server with a limit on every wait, and a lifecycle that never restarts it. */
export function bounded(server: ServerConfig, timeoutMs?: number): ServerConfig {
  const startupTimeoutMs = timeoutMs ?? (server.startupTimeoutMs || DEFAULT_TIMEOUT_MS)
  const launch = { ...server.launch }
  if (launch.transport === 'stdio')
    launch.envFromTimeoutMs = timeoutMs ?? (launch.envFromTimeoutMs || DEFAULT_TIMEOUT_MS)
  return { ...server, launch, startupTimeoutMs, lifecycle: 'lazy' }
}
