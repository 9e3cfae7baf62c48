import { randomUUID } from 'node:crypto'
import { parse } from 'node:path'
import type { Catalog } from '../catalog/catalog.ts'
import type { ServerConfig } from '../config/types.ts'
import { Backend, type BackendHost } from '../gateway/backend.ts'
import { finishesWithin } from '../support/time.ts'
import { birthOf } from '../upstream/process/table.ts'
// Loaded now, or the first server's start time would include our loading of the SDK.
import '../upstream/session/session.ts'
import { residentBytes } from './memory.ts'

const DEFAULT_TIMEOUT_MS = 60_000
const RELIST_WAIT_MS = 2000
/** Their first run may be mostly a download, which a user waits for only once. */
const DOWNLOADERS = /^(?:npx|pnpx|bunx|uvx|pipx|docker|podman)$/

/** What one start of a server showed. */
export interface Trial {
  catalog: Catalog
  startMs: number
  memoryBytes: number | null
}

/** Starts a server, reads its tools and memory, and stops it. Its catalog stays in the host's cache. */
export async function tryServer(server: ServerConfig, host: BackendHost, timeoutMs?: number): Promise<Trial> {
  const config = bounded(server, timeoutMs)
  const { launch } = config
  if (launch.transport === 'stdio' && DOWNLOADERS.test(parse(launch.command).name))
    await runOnce(config, host)
  return runOnce(config, host)
}

/** The server with a limit on every wait, and a lifecycle that never restarts it. */
export function bounded(server: ServerConfig, timeoutMs?: number): ServerConfig {
  const startupTimeoutMs = timeoutMs ?? (server.startupTimeoutMs || DEFAULT_TIMEOUT_MS)
  const launch = { ...server.launch }
  if (launch.transport === 'stdio')
    launch.envFromTimeoutMs = timeoutMs ?? (launch.envFromTimeoutMs || DEFAULT_TIMEOUT_MS)
  return { ...server, launch, startupTimeoutMs, lifecycle: 'lazy' }
}

async function runOnce(config: ServerConfig, host: BackendHost): Promise<Trial> {
  // The mark finds descendants that have left both their parent and their group.
  const mark = randomUUID()
  const inherited = { ...host.inherited, LAZY_MCP_MEASURED: mark }
  const backend = new Backend(config, { ...host, inherited }, () => {})
  const release = backend.upstream.hold()
  try {
    const launched = { date: Date.now(), at: performance.now() }
    const { link, startedAt } = await backend.upstream.wake('listing')
    await finishesWithin(backend.upstream.relisting ?? Promise.resolve(), RELIST_WAIT_MS)
    const { pid } = link
    const born = pid === undefined || process.platform === 'win32' ? launched.date : birthOf(pid)
    return {
      catalog: backend.catalog as Catalog,
      startMs: Math.round(startedAt - launched.at),
      memoryBytes: pid === undefined ? null : await residentBytes({ pid, mark, born }),
    }
  } finally {
    release()
    await backend.close()
  }
}
