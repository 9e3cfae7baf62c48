// Every server that one process runs. A client has a server to itself, unless it asks for one that is shared.
import { sha256 } from '../catalog/hash.ts'
import type { UpstreamConfig, Variables } from '../config/types.ts'
import type { Log } from '../support/product.ts'
import { MAX_TIMER_MS } from '../support/time.ts'
import { openTransport } from '../transport/open.ts'
import type { LaunchContext, Transport } from '../transport/transport.ts'
import { type Sharing, sharedPolicy } from './handshake.ts'
import type { Run } from './run.ts'
import { type Policy, Upstream, type UpstreamHost } from './upstream.ts'

export interface PoolHost {
  /** The environment that servers inherit. */
  inherited: Variables
  cacheFolder: string
  log: Log
  /** Takes failed starts and crashes. A host that shows each answer to a person needs no second copy. */
  logFailure?: Log
  /** Takes the place of the real transports. */
  openTransport?: typeof openTransport
}

/** One client's hold on a server. A shared server stops when all who hold it are resting. */
export interface Lease {
  readonly upstream: Upstream
  /** Says that the client is using the server, until it next rests. */
  use(): void
  isUsed(): boolean
  /** Keeps others from stopping it, until the returned function is called. */
  hold(): () => void
  rest(drainMs?: number): Promise<void>
  close(drainMs?: number): Promise<void>
}

interface Shared {
  upstream: Upstream
  sharing: Sharing
  environment: string
  active: Set<object>
}

export class Pool {
  /** The cause of each server's last crash or failed start, for any client. */
  readonly failures = new Map<string, string>()
  readonly #shared = new Set<Shared>()
  readonly #processes = new Map<Run, Upstream>()
  /** The runs that are reading a listing which nobody has yet. */
  readonly #listing = new Map<string, Promise<unknown>>()

  constructor(
    private readonly host: PoolHost,
    private readonly maxProcesses = Number.POSITIVE_INFINITY,
  ) {}

  get processes(): { name: string; pid?: number }[] {
    return [...this.#processes].map(([run, { config }]) => ({ name: config.name, pid: run.transport?.pid }))
  }

  /** A server for one client alone. */
  own(config: UpstreamConfig, policy: Policy, predecessorGone?: Promise<unknown>): Lease {
    const upstream = new Upstream(config, this.#hostFor(this.host.inherited), policy, predecessorGone)
    return {
      upstream,
      use() {},
      isUsed: () => true,
      hold: () => () => {},
      rest: (ms) => upstream.stop(ms),
      close: (ms) => upstream.close(ms),
    }
  }

  /** The one server of this launch for all who ask in this way. A launch includes its folder and environment. */
  share(config: UpstreamConfig, sharing: Sharing, inherited = this.host.inherited): Lease {
    const environment = sha256(JSON.stringify(inherited))
    const isSame = (other: Shared): boolean =>
      other.sharing === sharing && other.environment === environment && other.upstream.runs(config)
    const { upstream, active } =
      [...this.#shared].find(isSame) ?? this.#add(config, sharing, inherited, environment)
    const rest = async (drainMs?: number): Promise<void> => {
      active.delete(lease)
      if (active.size === 0) await upstream.stop(drainMs)
    }
    const hold = (): (() => void) => {
      const release = (): void => void active.delete(release)
      active.add(release)
      return release
    }
    const lease: Lease = {
      hold,
      upstream,
      use: () => void active.add(lease),
      isUsed: () => active.has(lease),
      rest,
      close: rest,
    }
    return lease
  }

  /** Follows an edit: each shared server takes its new entry, or stops for good if it has none. */
  reconfigure(entryOf: (before: UpstreamConfig) => UpstreamConfig | undefined, drainMs: number): void {
    for (const shared of this.#shared) {
      const config = entryOf(shared.upstream.config)
      if (config) shared.upstream.reconfigure(config, drainMs)
      else void shared.upstream.close(drainMs).then(() => this.#shared.delete(shared))
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.#shared].map(({ upstream }) => upstream.close()))
  }

  #add(config: UpstreamConfig, sharing: Sharing, inherited: Variables, environment: string): Shared {
    // A server that an edit removed, and the next put back, may still be stopping.
    const removed = [...this.#shared]
      .map(({ upstream }) => upstream)
      .filter((other) => other.isClosed && other.config.name === config.name)
    const upstream: Upstream = new Upstream(
      config,
      this.#hostFor(inherited),
      sharedPolicy(sharing, () => upstream),
      Promise.all(removed.map((earlier) => earlier.close(MAX_TIMER_MS))),
    )
    const shared = { upstream, sharing, environment, active: new Set<object>() }
    this.#shared.add(shared)
    return shared
  }

  #hostFor(inherited: Variables): UpstreamHost {
    const { cacheFolder, log, logFailure } = this.host
    return {
      inherited,
      cacheFolder,
      log,
      firstListings: this.#listing,
      connect: (upstream, run, context) => this.#connect(upstream, run, context),
      onOutput: ({ config }, state, output) => log(`server "${config.name}" ${state}.${output}`),
      onFailure: ({ config: { name }, recovery: { lastError = '' } }, what) => {
        this.failures.set(name, lastError)
        logFailure?.(`server "${name}" ${what}: ${lastError}`)
      },
    }
  }

  async #connect(upstream: Upstream, run: Run, context: LaunchContext): Promise<Transport> {
    const { launch } = upstream.config
    if (launch.transport === 'stdio') {
      const madeRoom = this.#processes.size < this.maxProcesses ? undefined : this.#stopLongestSilent(run)
      this.#processes.set(run, upstream)
      void run.ended.then(() => run.gone).then(() => this.#processes.delete(run))
      await madeRoom
    }
    return (this.host.openTransport ?? openTransport)(launch, context)
  }

  /** Most clients leave without a word, so their servers must not keep a live client from starting one. */
  #stopLongestSilent(run: Run): Promise<void> {
    const silentSince = ([run, upstream]: [Run, Upstream]): number =>
      run.endedBy === undefined
        ? (!upstream.isKeptAlive && !upstream.speaksFirst && run.idle.since) || Number.POSITIVE_INFINITY
        : 0
    const oldest = [...this.#processes].reduce((a, b) => (silentSince(b) < silentSince(a) ? b : a))
    if (silentSince(oldest) === Number.POSITIVE_INFINITY) {
      run.mayFail = true
      throw new Error(
        `the hub is at its limit of ${this.maxProcesses} running servers, and all are busy. Try again, or raise --max-servers`,
      )
    }
    const [silent] = oldest
    this.#processes.delete(silent)
    silent.end('stopped')
    return silent.gone
  }
}
