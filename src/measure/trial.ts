import { parse } from 'node:path'
import type { Catalog } from '../catalog/catalog.ts'
import type { ServerConfig } from '../config/types.ts'
import { Backend, type BackendHost } from '../gateway/backend.ts'
import { expandHome } from '../support/folders.ts'
import { finishesWithin } from '../support/time.ts'
// Loaded now, or the first remote server's start time would include our loading of the SDK.
import '../transport/http/http-transport.ts'
import { runnerOf } from '../transport/runner/recognize.ts'
import { bounded } from './bounded.ts'
import type { Start } from './cost.ts'
import { residentBytes } from './memory.ts'

const RELIST_WAIT_MS = 2000
/** Their first run may be mostly a download, which a user waits for only once. */
const DOWNLOADERS = /^(?:npx|pnpx|bunx|uvx|pipx|docker|podman)$/

/** What starting a server showed. */
export interface Trial {
  catalog: Catalog
  native: Start
  /** What it costs when we start it. Absent for one that sleeps until it is used. */
  atLoad?: Start
}

/** Starts servers, reads their tools and memory, and stops them. Their catalogs stay in the host's cache. */
export class Trials {
  /** The last stop of each server. Only that server's next start waits for it. */
  readonly #stops = new Map<ServerConfig, Promise<void>>()

  constructor(readonly host: BackendHost) {}

  async run(server: ServerConfig, timeoutMs?: number): Promise<Trial> {
    const start = async (config: ServerConfig): Promise<Trial> => {
      await this.#stops.get(server)
      return startOnce(config, this.host, (stop) => this.#stops.set(server, stop))
    }
    const ours = bounded(server, timeoutMs)
    const theirs = withWholeRunner(ours)
    const { launch } = ours
    if (launch.transport === 'stdio' && (runnerOf(launch) || DOWNLOADERS.test(parse(launch.command).name)))
      await start(ours)
    const trial = await start(theirs)
    if (server.lifecycle !== 'eager' && server.lifecycle !== 'keep-alive') return trial
    return { ...trial, atLoad: (theirs === ours ? trial : await start(ours)).native }
  }

  /** Resolves when every process is gone. */
  async close(): Promise<void> {
    await Promise.all(this.#stops.values())
  }
}

/** We start a package without its runner's wait and resident process. A native client has both, so a shell hides the runner from us. */
function withWholeRunner(server: ServerConfig): ServerConfig {
  const { launch } = server
  if (launch.transport !== 'stdio' || !runnerOf(launch)) return server
  const args = ['-c', 'exec "$0" "$@"', expandHome(launch.command), ...launch.args]
  return { ...server, launch: { ...launch, command: '/bin/sh', args } }
}

async function startOnce(
  config: ServerConfig,
  host: BackendHost,
  onStop: (stop: Promise<void>) => void,
): Promise<Trial> {
  const backend = new Backend(config, host, () => {})
  try {
    const launchedAt = performance.now()
    const { transport, readyAt = launchedAt, lister, idle } = await backend.wake('listing')
    idle.holdLasting()
    await finishesWithin(Promise.all(lister.changes), RELIST_WAIT_MS)
    const memoryBytes = transport?.pid === undefined ? null : await residentBytes(transport.pid)
    return {
      catalog: backend.catalog as Catalog,
      native: { startMs: Math.round(readyAt - launchedAt), memoryBytes },
    }
  } finally {
    onStop(backend.close())
  }
}
