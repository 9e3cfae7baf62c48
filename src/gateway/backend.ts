import { type Catalog, toCatalog } from '../catalog/catalog.ts'
import { identify } from '../catalog/identity.ts'
import type { Shelf } from '../catalog/store.ts'
import type { ServerConfig, Variables } from '../config/types.ts'
import { messageOf } from '../support/errors.ts'
import { isObject } from '../support/json.ts'
import type { Log } from '../support/product.ts'
import type { Secrets } from '../support/secrets.ts'
import type { Abilities } from '../upstream/abilities.ts'
import { accountOf } from '../upstream/auth/credentials.ts'
import type { Clients } from '../upstream/caller.ts'
import { secretsOf } from '../upstream/environment.ts'
import type { OpenChannel } from '../upstream/run.ts'
import { Upstream } from '../upstream/upstream.ts'
import { stringifyExact } from '../wire/digits.ts'
import type { ContentBlock, Offer, Tool } from '../wire/mcp.ts'
import { withoutSecrets } from './masked-offer.ts'
import { loadCatalog, saveCatalog } from './shelves.ts'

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

/** One configured server: its process, and its catalog in memory and on disk. */
export class Backend {
  readonly name: string
  readonly upstream: Upstream
  /** When the catalog was last read from the server. */
  listedAt?: number
  /** Whether a call may be the cause of what the running server now lists. */
  wasCalled = false
  /** The latest URIs that its results linked to, which it need not list. */
  readonly linked = new Set<string>()
  private readonly clients: Clients
  readonly #calls = new Set<Promise<unknown>>()
  #secrets?: Secrets
  #shelf?: Shelf
  #catalog?: Catalog
  #json?: string
  /** What we had declared when the catalog was listed, and when we last looked for one on disk. */
  #listedFor?: string
  #soughtFor?: Abilities
  /** The sign-in that the catalog belongs to, and the one that the last run began with. */
  #account?: string
  #runAccount?: string
  #cacheFailed = false
  #openingTools: Tool[] = []
  /** What is stored in place of a list that a call has cut down. */
  #forNextRun?: string

  /** `predecessorGone` is the stop of this server under an earlier config, which no start may overlap. */
  constructor(
    readonly config: ServerConfig,
    private readonly host: BackendHost,
    private readonly onChange: (before: Offer | undefined, after: Offer | undefined) => void,
    private readonly predecessorGone?: Promise<void>,
    clients: Clients = { abilities: [] },
  ) {
    this.name = config.name
    // The hub makes the handshake of a shared server itself, and declares nothing in it.
    this.clients = config.shared && host.openChannel ? withoutAbilities(clients) : clients
    this.upstream = new Upstream(config, {
      ...host,
      secrets: () => this.secrets,
      clients: this.clients,
      onOffer: (offer, declared, opening) => this.#accept(offer, declared, opening),
      beforeStart: async () => {
        await predecessorGone
        this.followSignIn()
        this.#runAccount = this.#account
        // Taken now, so that a script edited during the run is not credited with this run's tools.
        this.#shelf = this.#findShelf()
        const knownEra = config.launch.transport === 'stdio' ? undefined : this.catalog?.offer.era
        return { knownEra, isListed: this.#fitsClients() }
      },
    })
  }

  get secrets(): Secrets {
    this.#secrets ??= secretsOf(this.config.launch, this.host.inherited, this.config.variables)
    return this.#secrets
  }

  /** The best that is known. Looks on disk until there is one, since another process may have stored it meanwhile. */
  get catalog(): Catalog | undefined {
    if (this.#forNextRun && !this.upstream.run) {
      this.#adopt(this.#forNextRun, this.listedAt ?? Date.now())
      this.#forNextRun = undefined
    }
    this.followSignIn()
    const { abilities } = this.clients
    if (this.#catalog && (this.#soughtFor === abilities || this.upstream.run)) return this.#catalog
    this.#soughtFor = abilities
    const stored = loadCatalog(this.#findShelf(), abilities)
    if (stored && (!this.#catalog || stored.listedFor === abilities.join())) {
      this.#adopt(stored.json, stored.savedAt)
      this.#listedFor = stored.listedFor
    }
    return this.#catalog
  }

  /** False when the server must be started to learn what it offers to our clients. */
  get isListed(): boolean {
    return this.#fitsClients() || (!!this.#catalog && (!!this.host.takesAnyCatalog || !!this.upstream.run))
  }

  /** After a login or logout in any process, drops the catalog and the session of the account before. */
  followSignIn(): void {
    const before = this.#account
    this.#account = accountOf(this.config.launch)
    if (before === undefined || before === this.#account) return
    const offer = this.#catalog?.offer
    this.#catalog = this.#json = this.#listedFor = this.listedAt = undefined
    this.linked.clear()
    if (this.upstream.run) this.upstream.discard(this.upstream.run)
    this.onChange(offer, this.catalog?.offer)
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
    this.wasCalled = true
    return call.finally(() => this.#calls.delete(call))
  }

  /** Like `close`, but a call that still waits for the server to start also gets its result. */
  async retire(): Promise<void> {
    await Promise.allSettled(this.#calls)
    await this.close()
  }

  /** Only a legacy server's lists may depend on what its client declares. */
  #fitsClients(): boolean {
    const era = this.catalog?.offer.era
    return era === 'modern' || (era === 'legacy' && this.#listedFor === this.clients.abilities.join())
  }

  #accept(offer: Offer, declared: Abilities, opening: boolean): void {
    // The sign-in changed while the server was being listed, and `followSignIn` has yet to drop this run.
    if (this.#runAccount !== accountOf(this.config.launch)) {
      this.#account = this.#runAccount
      return
    }
    const before = this.#catalog?.offer
    const { prompts, resources, resourceTemplates } = before ?? {}
    const after = { prompts, resources, resourceTemplates, ...withoutSecrets(offer, this.secrets) }
    const json = stringifyExact(after)
    const changed = json !== this.#json
    // A call may have swapped the tools for this process alone. The next one starts with the first ones again.
    if (opening) this.wasCalled = this.isBusy
    if (opening || !this.wasCalled) this.#openingTools = after.tools
    const names = new Set(after.tools.map(({ name }) => name))
    const withdrawn = this.#openingTools.filter(({ name }) => !names.has(name))
    this.#forNextRun =
      withdrawn.length > 0 ? stringifyExact({ ...after, tools: [...after.tools, ...withdrawn] }) : undefined
    if (changed) this.#adopt(json, Date.now())
    else this.listedAt = Date.now()
    this.#listedFor = declared.join()
    this.#soughtFor = declared
    try {
      const listing = opening ? stringifyExact(offer.tools) : undefined
      saveCatalog(this.#shelf ?? this.#findShelf(), declared, this.#forNextRun ?? json, listing)
    } catch (error) {
      if (!this.#cacheFailed)
        this.host.log(`the catalog of "${this.name}" is not cached: ${messageOf(error)}`)
      this.#cacheFailed = true
    }
    if (changed) this.onChange(before, after)
  }

  #adopt(json: string, listedAt: number): void {
    this.#catalog = toCatalog(this.config, json)
    this.#json = json
    this.listedAt = listedAt
  }

  #findShelf(): Shelf {
    const identity = identify(this.config.launch, this.host.inherited, `gateway${this.#account}`)
    return { folder: this.host.cacheFolder, identity, secrets: this.secrets }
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
