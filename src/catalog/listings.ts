import { isDeepStrictEqual } from 'node:util'
import { decodeCapabilities } from '../protocol/client-capabilities.ts'
import type { Era } from '../protocol/mcp.ts'
import { LAST_LEGACY_REVISION, META, MODERN_REVISION } from '../protocol/modern.ts'
import type { Outcome } from '../protocol/outcome.ts'
import { inKeyOrder, isObject, type JsonObject } from '../support/json.ts'
import { Listing } from './listing.ts'
import { storable } from './masking.ts'
import { recordCatalog } from './record.ts'
import { type CacheKey, readCatalog, readLatestCatalog } from './store.ts'

const ENVELOPE_KEYS = [META.version, META.capabilities, META.client]
/** A client has one or two. The limit is for one that never repeats its capabilities. */
const MAX_LISTINGS = 16
/** The variant of a client that declares nothing. It is always looked for, and so needs no place in the index. */
const PLAIN = variantOf('legacy', LAST_LEGACY_REVISION, {})
/** Names the other variants that the launch has been listed for, the latest first. */
const INDEX = 'index'

export interface ListingsHost {
  /** The launch's place in the cache, for one variant. */
  keyOf(variant: string): CacheKey
  onChange(): void
  onUnsaved(error: unknown): void
}

/** One server's listings, for each kind of client that has asked, and their way to disk. */
export class Listings {
  readonly #listings = new Map<string, Listing>()
  /** Those that are yet to be written, each with whether that is the whole first listing of a run. */
  readonly #unsaved = new Map<Listing, boolean>()

  constructor(private readonly host: ListingsHost) {}

  /** The listing for the parameters of `initialize`. */
  legacy({ protocolVersion, capabilities }: JsonObject): Listing {
    return this.#open(variantOf('legacy', protocolVersion, capabilities))
  }

  /** The listing for a request's `_meta`, if that is of the modern era. */
  modern(meta: unknown): Listing | undefined {
    if (!isObject(meta)) return undefined
    const [version, capabilities] = ENVELOPE_KEYS.map((key) => meta[key])
    if (typeof version !== 'string' || !isObject(capabilities)) return undefined
    const _meta = Object.fromEntries(ENVELOPE_KEYS.map((key) => [key, meta[key]]))
    return this.#open(variantOf('modern', version, capabilities), { _meta })
  }

  /** The listing for a probe that names no revision. */
  bareProbe(): Listing {
    return this.#open(variantOf('modern', undefined, undefined))
  }

  /** The best that is stored for a client with these capabilities, if only one that was listed for another. */
  find(capabilities: JsonObject): Listing | undefined {
    const read = (variant: string): Listing | undefined => {
      const known = this.#listings.get(variant)
      if (known && !known.isListed) known.load()
      const listing = known ?? this.#make(variant)
      if (listing.isListed) this.#listings.set(variant, listing)
      return listing.isListed ? listing : undefined
    }
    const own = variantOf('legacy', LAST_LEGACY_REVISION, capabilities)
    let listing = read(own)
    for (const variant of listing ? [] : [PLAIN, ...this.#index()])
      listing ??= variant === own ? undefined : read(variant)
    return listing
  }

  /** Like `find`, among the catalogs of this entry from any folder and environment. */
  borrow(capabilities: JsonObject): Listing | undefined {
    for (const variant of [
      variantOf('legacy', LAST_LEGACY_REVISION, capabilities),
      PLAIN,
      ...this.#index(readLatestCatalog),
    ]) {
      const listing = this.#make(variant)
      listing.load(readLatestCatalog(listing.key))
      listing.isBorrowed = true
      if (listing.isListed) return listing
    }
    return undefined
  }

  /** Only a legacy server's lists may depend on what its client declares. */
  fits({ era, variant }: Listing, capabilities: JsonObject): boolean {
    return era === 'modern' || variant === variantOf('legacy', LAST_LEGACY_REVISION, capabilities)
  }

  /** Before each start: a script may have been edited since the last one. */
  refreshKeys(): void {
    this.#save()
    for (const listing of this.#listings.values()) listing.key = this.host.keyOf(listing.variant)
  }

  /** Looks for an edit of the files that the launch names. Tells whether there is one, which has no catalog yet. */
  followFiles(listing: Listing): boolean {
    const key = this.host.keyOf(listing.variant)
    const [before, now] = [listing.key.identity, key.identity]
    if (before.setting === now.setting && isDeepStrictEqual(before.files, now.files)) return false
    if (!readCatalog(key)) return true
    this.#save()
    listing.invalidate(key)
    for (const [method, outcome] of Object.entries(listing.record))
      this.noteUnstored(listing, method, outcome)
    return false
  }

  /** The launch or its account has changed. */
  invalidate(): void {
    this.#save()
    for (const listing of this.#listings.values()) listing.invalidate(this.host.keyOf(listing.variant))
  }

  /** Records an answer or a note, or with undefined forgets one. */
  note(listing: Listing, key: string, outcome: Outcome | undefined): void {
    const before = listing.record[key]
    listing.record[key] = outcome
    if (before?.result !== outcome?.result || before?.error !== outcome?.error) this.#saveSoon(listing, false)
    this.noteUnstored(listing, key, outcome)
  }

  /** The same for what only this client may know. */
  noteUnstored(listing: Listing, key: string, outcome: Outcome | undefined): void {
    listing.current[key] = outcome
    listing.outdated.delete(key)
    this.host.onChange()
  }

  /** A run has given all its lists. What that teaches may move every listing to another fingerprint. */
  learnFrom(listed: Listing): void {
    listed.listedAt = Date.now()
    this.#saveSoon(listed, true)
    for (const listing of this.#listings.values())
      if (Object.values(listing.record).some(Boolean)) this.#saveSoon(listing, false)
  }

  /** The server no longer shakes hands as recorded, so nothing that it said can be trusted. */
  forget(listings: Iterable<Listing> = this.#listings.values()): void {
    for (const listing of listings)
      for (const key of Object.keys(listing.current)) this.note(listing, key, undefined)
  }

  /** A server that refuses `initialize` is not the legacy one that its refusal of a probe suggested. */
  forgetRefusedProbes(): void {
    for (const listing of this.#listings.values())
      if (listing.current['server/discover']?.error) this.note(listing, 'server/discover', undefined)
  }

  #open(variant: string, params?: JsonObject): Listing {
    const listing = this.#listings.get(variant) ?? this.#make(variant)
    listing.params ??= params
    if (this.#listings.size >= MAX_LISTINGS) this.#listings.clear()
    this.#listings.set(variant, listing)
    return listing
  }

  #make(variant: string): Listing {
    return new Listing(
      variant.startsWith('["legacy"') ? 'legacy' : 'modern',
      variant,
      undefined,
      this.host.keyOf(variant),
    )
  }

  #index(read = readCatalog): string[] {
    return JSON.parse(read(this.host.keyOf(INDEX))?.json ?? '[]') as string[]
  }

  /** The call that woke the server goes out first. */
  #saveSoon(listing: Listing, isOpening: boolean): void {
    if (this.#unsaved.size === 0) setImmediate(() => this.#save())
    this.#unsaved.set(listing, isOpening || this.#unsaved.get(listing) === true)
  }

  #save(): void {
    const due = [...this.#unsaved].sort(([, a], [, b]) => Number(b) - Number(a))
    this.#unsaved.clear()
    try {
      for (const [listing, isOpening] of due) {
        const { key, record, variant } = listing
        recordCatalog(key, storable(record, key.secrets()), isOpening ? listing.digest : undefined)
        const index = isOpening && variant !== PLAIN ? this.#index() : [variant]
        if (index[0] !== variant)
          recordCatalog(
            this.host.keyOf(INDEX),
            JSON.stringify([...new Set([variant, ...index])].slice(0, MAX_LISTINGS)),
          )
      }
    } catch (error) {
      this.host.onUnsaved(error)
    }
  }
}

/** The `_meta` of a modern request of our own. */
export function modernEnvelope(capabilities: object, client: object): JsonObject {
  return { [META.version]: MODERN_REVISION, [META.capabilities]: capabilities, [META.client]: client }
}

/** Capabilities are spelt in several ways, and a client's own listing should serve the gateway in front of it too. */
function variantOf(era: Era, version: unknown, capabilities: unknown): string {
  const {
    elicitation: _form,
    roots: _roots,
    sampling: _sampling,
    ...others
  } = isObject(capabilities) ? capabilities : {}
  return JSON.stringify([era, version, decodeCapabilities(capabilities), others], inKeyOrder)
}
