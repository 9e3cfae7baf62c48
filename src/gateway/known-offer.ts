import { type Catalog, toCatalog } from '../catalog/catalog.ts'
import { identify } from '../catalog/identity.ts'
import type { Shelf } from '../catalog/store.ts'
import type { ServerConfig, Variables } from '../config/types.ts'
import { messageOf } from '../support/errors.ts'
import type { Log } from '../support/product.ts'
import type { Secrets } from '../support/secrets.ts'
import type { Abilities } from '../upstream/abilities.ts'
import { accountOf } from '../upstream/auth/credentials.ts'
import { stringifyExact } from '../wire/digits.ts'
import type { Offer, Tool } from '../wire/mcp.ts'
import { withoutSecrets } from './masked-offer.ts'
import { loadCatalog, saveCatalog } from './shelves.ts'

export type OnOfferChange = (before: Offer | undefined, after: Offer | undefined) => void

export interface OfferHost {
  inherited: Variables
  cacheFolder: string
  log: Log
  secrets(): Secrets
  /** What we declare to the server. */
  abilities(): Abilities
  isRunning(): boolean
  /** Whether a call is in flight. */
  isBusy(): boolean
  onChange: OnOfferChange
  onAccountChange(): void
}

/** What one server is known to offer: its catalog, in memory and on disk. */
export class KnownOffer {
  /** When the catalog was last read from the server. */
  listedAt?: number
  /** Whether a call may be the cause of what the running server now lists. */
  wasCalled = false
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

  constructor(
    private readonly config: ServerConfig,
    private readonly host: OfferHost,
  ) {}

  /** The best that is known. Looks on disk until there is one, since another process may have stored it meanwhile. */
  get catalog(): Catalog | undefined {
    const isRunning = this.host.isRunning()
    if (this.#forNextRun && !isRunning) {
      this.#adopt(this.#forNextRun, this.listedAt ?? Date.now())
      this.#forNextRun = undefined
    }
    this.followSignIn()
    const abilities = this.host.abilities()
    if (this.#catalog && (this.#soughtFor === abilities || isRunning)) return this.#catalog
    this.#soughtFor = abilities
    const stored = loadCatalog(this.#findShelf(), abilities)
    if (stored && (!this.#catalog || stored.listedFor === abilities.join())) {
      this.#adopt(stored.json, stored.savedAt)
      this.#listedFor = stored.listedFor
    }
    return this.#catalog
  }

  /** Only a legacy server's lists may depend on what its client declares. */
  get fitsClients(): boolean {
    const era = this.catalog?.offer.era
    return era === 'modern' || (era === 'legacy' && this.#listedFor === this.host.abilities().join())
  }

  /** After a login or logout in any process, drops the catalog of the account before. */
  followSignIn(): void {
    const before = this.#account
    this.#account = accountOf(this.config.launch)
    if (before === undefined || before === this.#account) return
    const offer = this.#catalog?.offer
    this.#catalog = this.#json = this.#listedFor = this.listedAt = undefined
    this.host.onAccountChange()
    this.host.onChange(offer, this.catalog?.offer)
  }

  beginRun(): void {
    this.followSignIn()
    this.#runAccount = this.#account
    // Taken now, so that a script edited during the run is not credited with this run's tools.
    this.#shelf = this.#findShelf()
  }

  /** Takes a listing. `opening` is true for the first one of a run. */
  accept(offer: Offer, declared: Abilities, opening: boolean): void {
    // The sign-in changed while the server was being listed, and `followSignIn` has yet to drop this run.
    if (this.#runAccount !== accountOf(this.config.launch)) {
      this.#account = this.#runAccount
      return
    }
    const before = this.#catalog?.offer
    const { prompts, resources, resourceTemplates } = before ?? {}
    const after = { prompts, resources, resourceTemplates, ...withoutSecrets(offer, this.host.secrets()) }
    const json = stringifyExact(after)
    const changed = json !== this.#json
    this.#forNextRun = this.#withWithdrawnTools(after, opening)
    if (changed) this.#adopt(json, Date.now())
    else this.listedAt = Date.now()
    this.#listedFor = declared.join()
    this.#soughtFor = declared
    const stored = this.#forNextRun ?? json
    const store = (): void => this.#store(declared, stored, opening ? stringifyExact(offer.tools) : undefined)
    // The call that woke the server goes out first.
    if (opening && this.host.isBusy()) setImmediate(store)
    else store()
    if (changed) this.host.onChange(before, after)
  }

  /** A call may have swapped the tools for this process alone. The next one starts with the first ones again. */
  #withWithdrawnTools(offer: Offer, opening: boolean): string | undefined {
    if (opening) this.wasCalled = this.host.isBusy()
    if (opening || !this.wasCalled) this.#openingTools = offer.tools
    const names = new Set(offer.tools.map(({ name }) => name))
    const withdrawn = this.#openingTools.filter(({ name }) => !names.has(name))
    return withdrawn.length > 0
      ? stringifyExact({ ...offer, tools: [...offer.tools, ...withdrawn] })
      : undefined
  }

  #store(declared: Abilities, json: string, listing?: string): void {
    try {
      saveCatalog(this.#shelf ?? this.#findShelf(), declared, json, listing)
    } catch (error) {
      if (!this.#cacheFailed)
        this.host.log(`the catalog of "${this.config.name}" is not cached: ${messageOf(error)}`)
      this.#cacheFailed = true
    }
  }

  #adopt(json: string, listedAt: number): void {
    this.#catalog = toCatalog(this.config, json)
    this.#json = json
    this.listedAt = listedAt
  }

  #findShelf(): Shelf {
    const { inherited, cacheFolder, secrets } = this.host
    const identity = identify(this.config.launch, inherited, `gateway${this.#account}`)
    return { folder: cacheFolder, identity, secrets }
  }
}
