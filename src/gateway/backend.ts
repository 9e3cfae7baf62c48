import { type Catalog, toCatalog } from '../catalog/catalog.ts'
import { identify } from '../catalog/identity.ts'
import { recordCatalog } from '../catalog/record.ts'
import { readCatalog, type Shelf } from '../catalog/store.ts'
import type { ServerConfig, Variables } from '../config/types.ts'
import { messageOf } from '../support/errors.ts'
import { mapStrings } from '../support/json.ts'
import type { Log } from '../support/product.ts'
import type { Secrets } from '../support/secrets.ts'
import { secretsOf } from '../upstream/environment.ts'
import type { OpenChannel } from '../upstream/run.ts'
import { Upstream } from '../upstream/upstream.ts'
import { stringifyExact } from '../wire/digits.ts'
import type { Offer } from '../wire/mcp.ts'

export interface BackendHost {
  /** The environment that servers inherit. */
  inherited: Variables
  cacheFolder: string
  log: Log
  /** Takes failed starts and crashes. A host that shows each answer to a person needs no second copy. */
  logFailure?: Log
  openChannel?: OpenChannel
}

/** A weak password such as "postgres" may also be part of a name, which a call must get right. */
const MACHINE_READ = new Set([
  'name',
  'enum',
  'const',
  'required',
  'type',
  '$ref',
  'pattern',
  'format',
  'era',
])

/** One configured server: its process, and its catalog in memory and on disk. */
export class Backend {
  readonly name: string
  readonly upstream: Upstream
  /** When the catalog was last read from the server. */
  listedAt?: number
  readonly #calls = new Set<Promise<unknown>>()
  #secrets?: Secrets
  #shelf?: Shelf
  #catalog?: Catalog
  #json?: string
  #cacheFailed = false

  /** `predecessorGone` is the stop of this server under an earlier config, which no start may overlap. */
  constructor(
    readonly config: ServerConfig,
    private readonly host: BackendHost,
    private readonly onChange: () => void,
    private readonly predecessorGone?: Promise<void>,
  ) {
    this.name = config.name
    this.upstream = new Upstream(config, {
      ...host,
      secrets: () => this.secrets,
      onOffer: (offer, opening) => this.#accept(offer, opening),
      beforeStart: async () => {
        await predecessorGone
        // Taken now, so that a script edited during the run is not credited with this run's tools.
        this.#shelf = this.#findShelf()
        return config.launch.transport === 'stdio' ? undefined : this.catalog?.offer.era
      },
    })
  }

  get secrets(): Secrets {
    this.#secrets ??= secretsOf(this.config.launch, this.host.inherited, this.config.variables)
    return this.#secrets
  }

  /** Looks on disk until there is one, since another process may have stored it meanwhile. */
  get catalog(): Catalog | undefined {
    const stored = this.#catalog ? undefined : readCatalog(this.#findShelf())
    if (stored) this.#adopt(stored.json, stored.savedAt)
    return this.#catalog
  }

  /** Lets calls in flight finish, then stops for good. */
  async close(): Promise<void> {
    await Promise.all([this.upstream.close(), this.predecessorGone])
  }

  /** Counts a call as this server's until it settles. */
  track<Result>(call: Promise<Result>): Promise<Result> {
    this.#calls.add(call)
    return call.finally(() => this.#calls.delete(call))
  }

  /** Like `close`, but a call that still waits for the server to start also gets its result. */
  async retire(): Promise<void> {
    await Promise.allSettled(this.#calls)
    await this.close()
  }

  #accept(offer: Offer, opening: boolean): void {
    const json = stringifyExact(this.#withoutSecrets(offer))
    const changed = json !== this.#json
    if (changed) this.#adopt(json, Date.now())
    else this.listedAt = Date.now()
    try {
      const listing = opening ? stringifyExact(offer.tools) : undefined
      recordCatalog(this.#shelf ?? this.#findShelf(), json, listing)
    } catch (error) {
      if (!this.#cacheFailed)
        this.host.log(`the catalog of "${this.name}" is not cached: ${messageOf(error)}`)
      this.#cacheFailed = true
    }
    if (changed) this.onChange()
  }

  #adopt(json: string, listedAt: number): void {
    this.#catalog = toCatalog(this.config, json)
    this.#json = json
    this.listedAt = listedAt
  }

  #withoutSecrets(offer: Offer): Offer {
    const json = JSON.stringify(offer)
    if (this.secrets.maskCertain(json) === json) return offer
    return mapStrings(offer, (text, key) => (MACHINE_READ.has(key) ? text : this.secrets.maskCertain(text)))
  }

  #findShelf(): Shelf {
    const identity = identify(this.config.launch, this.host.inherited, 'gateway')
    return { folder: this.host.cacheFolder, identity, secrets: this.secrets }
  }
}
