import { type Catalog, toCatalog } from '../catalog/catalog.ts'
import type { Listing } from '../catalog/listing.ts'
import { checkTools } from '../catalog/lists.ts'
import type { ServerConfig } from '../config/types.ts'
import { type ClientCapabilities, encodeCapabilities } from '../protocol/client-capabilities.ts'
import type { ContentBlock, ServerLists } from '../protocol/mcp.ts'
import { isObject } from '../support/json.ts'
import type { Secrets } from '../support/secrets.ts'
import { finishesWithin, MAX_TIMER_MS } from '../support/time.ts'
import type { Clients } from '../upstream/callers/caller.ts'
import { CallerRouter } from '../upstream/callers/router.ts'
import { isOnlyModern, ownListing, shakeHands } from '../upstream/handshake.ts'
import { type Lease, Pool, type PoolHost } from '../upstream/pool.ts'
import type { Run } from '../upstream/run.ts'
import type { Listener, Upstream } from '../upstream/upstream.ts'
import { misspeltFilters } from './misspelt-filters.ts'

export interface BackendHost extends PoolHost {
  /** The hub's. Without it, `shared` means nothing. */
  pool?: Pool
  /** Whether a catalog that was listed for another client will do, as at a terminal. */
  takesAnyCatalog?: boolean
  /** How long calls may go on after an edit has replaced their server. By default, until they end. */
  editDrainMs?: number
}

/** For a second look, after the catalogs held no answer. `isNamed` tells that the answer can only be this server's. */
export interface Doubt {
  isInDoubt?: boolean
  isNamed?: boolean
}

export type OnListsChange = (before: ServerLists | undefined, after: ServerLists | undefined) => void

const MAX_LINKS = 1000
/** Looking at every server's files would be most of the work of a search. */
const FILES_SEEN_MS = 250
/** A terminal command closes right after its call, and the lists that were asked for beside it are nearly in. */
const LAST_LISTING_MS = 100

/** One configured server as a gateway uses it: what it offers, and the calls that it has. */
export class Backend {
  readonly name: string
  readonly upstream: Upstream
  readonly router: CallerRouter
  readonly isShared: boolean
  /** The best that is known, as of the last `refresh`. */
  catalog?: Catalog
  /** False when the server must be started to learn what it offers to our clients. */
  isListed = false
  /** The latest URIs that its results linked to, which it need not list. */
  readonly linked = new Set<string>()
  readonly #lease: Lease
  readonly #calls = new Set<Promise<unknown>>()
  readonly #listener: Listener = {
    onUpdate: () => this.upstream.state !== 'starting' && this.#update(),
    onGeneral: (message) => this.isShared || this.router.hear(message, this.secrets),
  }
  #listing?: Listing
  /** Until then, nobody has been shown a list that could change. */
  #wasRefreshed = false
  /** What we declared to the latest run. */
  #declared?: ClientCapabilities
  #filesSeenAt = performance.now()

  /** `predecessorGone` is the stop of this server under an earlier gateway, which no start may overlap. */
  constructor(
    public config: ServerConfig,
    private readonly host: BackendHost,
    private readonly onChange: OnListsChange,
    predecessorGone?: Promise<void>,
    private readonly clients: Clients = { capabilities: [] },
  ) {
    const pool = host.pool ?? new Pool(host)
    this.name = config.name
    this.router = new CallerRouter(config.name, clients, () => this.upstream.run?.idle.hold())
    this.isShared = config.shared && host.pool !== undefined
    this.#lease = this.isShared
      ? pool.share(config, 'either era')
      : pool.own(
          config,
          { open: (run) => () => this.#open(run), answer: this.router.answer },
          predecessorGone,
        )
    this.upstream = this.#lease.upstream
    this.upstream.listeners.add(this.#listener)
  }

  get secrets(): Secrets {
    return this.upstream.secrets
  }

  get listedAt(): number | undefined {
    return this.catalog && (this.#listing?.listedAt ?? Date.now())
  }

  get startsAtLoad(): boolean {
    return this.config.lifecycle === 'eager' || this.config.lifecycle === 'keep-alive'
  }

  /** Whether clients that cannot be told apart may use it together. A remote server has no process of ours. */
  get isSharable(): boolean {
    const listing = this.#listing
    const isRemote = this.config.launch.transport !== 'stdio'
    return this.isShared || (listing?.era === 'modern' && (isRemote || isOnlyModern(listing)))
  }

  /** False while a shared server runs for other clients alone. */
  get canStop(): boolean {
    return this.upstream.state === 'running' && this.upstream.isAwake && this.#lease.isUsed()
  }

  get isBusy(): boolean {
    return this.#calls.size > 0
  }

  /** Looks on disk until there is a catalog that fits, since another process may have stored it or signed in. */
  refresh(): this {
    this.upstream.followSignIn()
    if (!this.#fits()) this.#listing = this.#findListing() ?? this.#listing
    this.#update()
    this.#wasRefreshed = true
    return this
  }

  /** Whether it must be started before its tools can be searched. */
  needsListing({ isInDoubt, isNamed }: Doubt = {}): boolean {
    if (!this.refresh().isListed) return true
    const listing = this.#listing as Listing
    if (listing.isBorrowed && isNamed) return true
    const isFirstLook = this.#declared === undefined && !this.upstream.run && !this.#offersOthers()
    if (listing.lacksTools && (isInDoubt || isFirstLook)) return true
    const now = performance.now()
    if (this.upstream.isAwake || (!isInDoubt && now - this.#filesSeenAt < FILES_SEEN_MS)) return false
    this.#filesSeenAt = now
    return this.upstream.listings.followFiles(listing)
  }

  /** Starts the server unless it runs, and resolves when its tools are known. */
  async wake(use: 'gateway' | 'listing'): Promise<Run> {
    const { upstream } = this
    const obstacle = upstream.run ? undefined : upstream.recovery.crashLimit()
    if (obstacle) throw new Error(`${obstacle}: ${upstream.recovery.lastError}`)
    const run = use === 'listing' ? upstream.wakeToList(this.#ownListing()) : upstream.wake()
    run.uses.add(use)
    if (use === 'gateway') this.#lease.use()
    if (run.readyAt !== undefined && !this.isShared) return run
    const holds = [run.idle.hold(), this.#lease.hold()]
    try {
      await run.settled
      if (run.readyAt === undefined) throw new Error(`failed to start: ${run.endedBy}.${run.lastOutput()}`)
      if (this.isShared) await this.#awaitLists(run, this.isListed)
    } finally {
      // By then the caller has its own hold.
      for (const release of holds) setImmediate(release)
    }
    const isReplaced = run.endedBy === undefined && upstream.run !== run
    return isReplaced || this.#retireIfOutdated(run) ? this.wake(use) : run
  }

  /** Reads its lists, unless another session of the hub is doing so. Gives the run, if it took one. */
  async list(): Promise<Run | undefined> {
    const elsewhere = this.upstream.catchUp(this.#ownListing())
    if (elsewhere) await elsewhere
    if (!this.needsListing({ isInDoubt: true, isNamed: true })) return undefined
    const wasRunning = this.upstream.state === 'running' && this.isListed
    const run = await this.wake('listing')
    if (wasRunning) await run.lister.readAll()
    return run
  }

  /** Takes an edited entry whose `shared` is the same. The pool has seen to a shared server. */
  reconfigure(config: ServerConfig): void {
    this.config = config
    if (!this.isShared) this.upstream.reconfigure(config, this.host.editDrainMs)
    if (this.catalog) this.refresh()
  }

  /** Replaces a run that began before its client was known, unless it may hold state. */
  redeclare(): void {
    const { run } = this.upstream
    this.#update()
    if (!run || run.readyAt === undefined || this.router.hasCalls || !this.#retireIfOutdated(run)) return
    if (run.uses.has('gateway'))
      this.wake('gateway').catch(() => {
        // It is logged, and shown in status.
      })
  }

  /** Ends the server's run, unless other clients of the hub are using it. */
  stop(): Promise<void> {
    return this.#lease.rest()
  }

  /** Lets calls in flight finish, abandons a start, and stops for good. */
  async close(): Promise<void> {
    const { run, state, listeners } = this.upstream
    listeners.delete(this.#listener)
    if (run && state === 'running' && !this.isShared)
      await finishesWithin(Promise.all([run.lister.surveyed, ...run.lister.changes]), LAST_LISTING_MS)
    await this.#lease.close(state === 'running' ? MAX_TIMER_MS : 0)
  }

  /** Like `close`, but a call that still waits for the server to start also gets its result. */
  async retire(): Promise<void> {
    await Promise.allSettled(this.#calls)
    await this.close()
  }

  /** Counts a call as this server's until it settles. */
  track<Result>(call: Promise<Result>): Promise<Result> {
    this.#calls.add(call)
    return call.finally(() => this.#calls.delete(call))
  }

  noteLinks(content: readonly ContentBlock[]): void {
    for (const block of content) {
      const { uri } = isObject(block.resource) ? block.resource : block
      if (typeof uri === 'string') this.linked.add(uri)
    }
    for (const oldest of this.linked) {
      if (this.linked.size <= MAX_LINKS) break
      this.linked.delete(oldest)
    }
  }

  async #open(run: Run): Promise<void> {
    const wasListed = this.refresh().#fits() && !this.#listing?.isBorrowed
    const probesFirst = this.config.launch.transport !== 'stdio' && this.catalog?.lists.era !== 'legacy'
    this.router.beginRun()
    this.#declared = this.clients.capabilities
    await shakeHands(run, this.upstream.listings, this.#declared, probesFirst ? 'modern' : 'legacy')
    this.router.setLogLevel(run, this.clients.resident?.logLevel)
    await this.#awaitLists(run, wasListed)
  }

  /** A call does not wait for lists that the catalog has already. */
  async #awaitLists({ lister }: Run, wasListed: boolean): Promise<void> {
    const tools = await lister.tools
    if (wasListed && this.isShared) return
    if (tools) checkTools(tools)
    if (!wasListed) await lister.surveyed
  }

  /** A legacy server learns what the client can answer only once, in the handshake. */
  #retireIfOutdated(run: Run): boolean {
    const isStale =
      !this.isShared && run.lister.listing?.era === 'legacy' && this.#declared !== this.clients.capabilities
    if (!isStale || this.router.isUsed || this.upstream.subscriptions.size > 0) return false
    run.end('stopped')
    return true
  }

  /** A call is checked against the running server, so a search may do with a catalog from another folder. */
  #findListing(): Listing | undefined {
    const { listings } = this.upstream
    const capabilities = this.#encodedCapabilities()
    const own = listings.find(capabilities)
    if ((own && listings.fits(own, capabilities)) || this.config.launch.transport !== 'stdio') return own
    const borrowed = listings.borrow(capabilities)
    return borrowed && (!own || listings.fits(borrowed, capabilities)) ? borrowed : own
  }

  #offersOthers(): boolean {
    const { prompts, resources, resourceTemplates } = this.catalog?.lists ?? {}
    return [prompts, resources, resourceTemplates].some((list) => list?.length)
  }

  /** The hub makes the handshake of a shared server itself, and declares nothing in it. */
  #capabilities(): ClientCapabilities {
    return this.isShared ? [] : this.clients.capabilities
  }

  #encodedCapabilities(): Record<string, object> {
    return encodeCapabilities(this.#capabilities(), 'legacy')
  }

  #ownListing(): Listing {
    return ownListing(this.upstream.listings, 'legacy', this.#capabilities())
  }

  #fits(): boolean {
    const { run, listings } = this.upstream
    const listing = this.#listing
    if (!listing?.isListed) return false
    return listing === run?.lister.listing || listings.fits(listing, this.#encodedCapabilities())
  }

  #update(): void {
    const { run, state } = this.upstream
    const live = state === 'running' && run?.lister.listing?.isListed ? run.lister.listing : undefined
    this.#listing = live ?? this.#listing
    const before = this.catalog
    const listing = this.#listing?.isListed ? this.#listing : undefined
    this.catalog =
      listing && toCatalog(this.config, listing, live !== undefined, () => this.secrets, this.host.log)
    this.isListed = this.host.takesAnyCatalog ? listing !== undefined : this.#fits()
    if (this.catalog === before) return
    if (!this.catalog) this.linked.clear()
    if (before || live)
      for (const warning of misspeltFilters(this.config, this.catalog?.lists.tools)) this.host.log(warning)
    if (this.#wasRefreshed) this.onChange(before?.lists, this.catalog?.lists)
  }
}
