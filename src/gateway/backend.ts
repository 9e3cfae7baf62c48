import type { Catalog } from '../catalog/catalog.ts'
import type { ServerConfig, Variables } from '../config/types.ts'
import { isObject } from '../support/json.ts'
import type { Log } from '../support/product.ts'
import type { Secrets } from '../support/secrets.ts'
import type { Clients } from '../upstream/caller.ts'
import { secretsOf } from '../upstream/environment.ts'
import type { OpenChannel } from '../upstream/run.ts'
import { Upstream } from '../upstream/upstream.ts'
import type { ContentBlock } from '../wire/mcp.ts'
import { KnownOffer, type OnOfferChange } from './known-offer.ts'
import { misspeltFilters } from './misspelt-filters.ts'

export interface BackendHost {
  /** The environment that servers inherit. */
  inherited: Variables
  cacheFolder: string
  log: Log
  /** Takes failed starts and crashes. A host that shows each answer to a person needs no second copy. */
  logFailure?: Log
  openChannel?: OpenChannel
  /** Whether a catalog that was listed for another client will do, as at a terminal. */
  takesAnyCatalog?: boolean
}

const MAX_LINKS = 1000

/** One configured server: its process, what it offers, and the calls that it has. */
export class Backend {
  readonly name: string
  readonly upstream: Upstream
  readonly known: KnownOffer
  /** The latest URIs that its results linked to, which it need not list. */
  readonly linked = new Set<string>()
  readonly #calls = new Set<Promise<unknown>>()
  #secrets?: Secrets

  /** `predecessorGone` is the stop of this server under an earlier config, which no start may overlap. */
  constructor(
    readonly config: ServerConfig,
    private readonly host: BackendHost,
    onChange: OnOfferChange,
    private readonly predecessorGone?: Promise<void>,
    clients: Clients = { abilities: [] },
  ) {
    this.name = config.name
    // The hub makes the handshake of a shared server itself, and declares nothing in it.
    const told = config.shared && host.openChannel ? withoutAbilities(clients) : clients
    const secrets = (): Secrets => this.secrets
    this.known = new KnownOffer(config, {
      ...host,
      secrets,
      abilities: () => told.abilities,
      isRunning: () => !!this.upstream.run,
      isBusy: () => this.isBusy,
      onChange(before, after) {
        for (const warning of misspeltFilters(config, after?.tools)) host.log(warning)
        onChange(before, after)
      },
      onAccountChange: () => {
        this.linked.clear()
        if (this.upstream.run) this.upstream.discard(this.upstream.run)
      },
    })
    this.upstream = new Upstream(config, {
      ...host,
      secrets,
      clients: told,
      onOffer: (offer, declared, opening) => this.known.accept(offer, declared, opening),
      beforeStart: async () => {
        await predecessorGone
        this.known.beginRun()
        const knownEra = config.launch.transport === 'stdio' ? undefined : this.catalog?.offer.era
        return { knownEra, isListed: this.known.fitsClients }
      },
    })
  }

  get secrets(): Secrets {
    this.#secrets ??= secretsOf(this.config.launch, this.host.inherited, this.config.variables)
    return this.#secrets
  }

  get catalog(): Catalog | undefined {
    return this.known.catalog
  }

  get listedAt(): number | undefined {
    return this.known.listedAt
  }

  /** False when the server must be started to learn what it offers to our clients. */
  get isListed(): boolean {
    const takesAny = !!this.host.takesAnyCatalog || !!this.upstream.run
    return takesAny ? !!this.catalog : this.known.fitsClients
  }

  /** Lets calls in flight finish, then stops for good. */
  async close(): Promise<void> {
    await Promise.all([this.upstream.close(), this.predecessorGone])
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

  get isBusy(): boolean {
    return this.#calls.size > 0
  }

  /** Counts a call as this server's until it settles. */
  track<Result>(call: Promise<Result>): Promise<Result> {
    this.#calls.add(call)
    this.known.wasCalled = true
    return call.finally(() => this.#calls.delete(call))
  }

  /** Like `close`, but a call that still waits for the server to start also gets its result. */
  async retire(): Promise<void> {
    await Promise.allSettled(this.#calls)
    await this.close()
  }
}

function withoutAbilities(clients: Clients): Clients {
  return {
    abilities: [],
    get resident() {
      return clients.resident
    },
  }
}
