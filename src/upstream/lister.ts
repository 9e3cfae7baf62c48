import { type Listing, lastSeen } from '../catalog/listing.ts'
import type { Listings } from '../catalog/listings.ts'
import { MAX_OTHERS } from '../catalog/lists.ts'
import { type Envelope, fieldAt } from '../protocol/envelope.ts'
import { contentsOf, type List, TOOLS } from '../protocol/lists.ts'
import { LIST_KINDS, type ListKind } from '../protocol/mcp.ts'
import { META } from '../protocol/modern.ts'
import { isNotFound, NOT_FOUND, type Outcome } from '../protocol/outcome.ts'
import type { JsonObject } from '../support/json.ts'
import { finishesWithin, sleep } from '../support/time.ts'
import { noteLateTools, suspectLateTools, toolsWaitMs } from './late-tools.ts'
import { listen } from './listen.ts'
import { type Reading, readList } from './read-list.ts'
import { Rereading } from './rereading.ts'
import type { Run } from './run.ts'

export type OnListChanged = (listing: Listing, kind: ListKind) => void

/** A list that takes longer does not keep the server running. */
const SURVEY_MS = 10_000
/** How long a change waits for the first reading of the lists. */
const FIRST_READING_MS = 3000
/** How long the first call waits for the tools. By then a server that wants roots has asked for them. */
const FIRST_CALL_MS = 1000
/** A server may list a whole drive. Past this time, a list that no client has asked for is left unfinished. */
const OTHERS_MS = 5000
const POLL_MS = 50

/** Reads one run's lists, keeps the catalog true to them, and reports real changes. */
export class Lister {
  /** The first that was surveyed. Its era is the run's. */
  listing?: Listing
  /** The first reading of the tools. */
  tools?: Promise<Outcome>
  #noteSurveyed!: () => void
  /** Resolves after the first reading of all lists. */
  readonly surveyed = new Promise<void>((resolve) => {
    this.#noteSurveyed = resolve
  })
  readonly #listings = new Set<Listing>()
  readonly #rereadings = new Map<ListKind, Rereading>()
  #startedAt = performance.now()
  #isStopped = false

  constructor(
    private readonly run: Run,
    private readonly listings: Listings,
    private readonly announce: OnListChanged,
  ) {}

  /** The readings of changes that the server has announced, while they are under way. */
  get changes(): Promise<void>[] {
    return [...this.#rereadings.values()].flatMap(({ reading }) => reading ?? [])
  }

  /** Reads all lists, once for each run and listing. */
  survey(listing: Listing, { isGreeted = listing.era === 'legacy' } = {}): void {
    if (this.#listings.has(listing)) return
    this.#listings.add(listing)
    if (!this.listing) this.#startedAt = performance.now()
    this.listing ??= listing
    const surveying = this.#survey(listing, isGreeted).finally(this.#noteSurveyed)
    void finishesWithin(surveying, SURVEY_MS).finally(this.run.idle.holdLasting())
  }

  /** Takes the server's word that a list has changed. Tells whether that is ours to pass on, once we have checked. */
  takeChange(kind: ListKind, notification?: Envelope): boolean {
    // One that names a listen is for the client that opened that.
    if (notification && fieldAt(notification, ['params', '_meta', META.subscription]) !== undefined)
      return false
    // A change during the handshake is read by the survey that follows it.
    if (!this.listing) return this.run.readyAt === undefined
    const rereading = this.#rereadings.get(kind) ?? new Rereading(() => this.#reread(kind))
    this.#rereadings.set(kind, rereading)
    rereading.request()
    return true
  }

  /** Reads one list whole, and records it. */
  async read(
    listing: Listing,
    list: List,
    params = listing.params,
    skipsQueue = true,
  ): Promise<Outcome & { hasChanged: boolean }> {
    const ask = (method: string, page?: JsonObject): Promise<Outcome> =>
      this.run.ask(method, page, { skipsQueue })
    const reading = await readList(list, listing.era, params, ask)
    // A tool call may have changed the list for this process alone.
    return { ...reading.outcome, hasChanged: this.#note(listing, list, reading, !this.run.wasCalled) }
  }

  /** Reads every list again, and gives the tools as soon as they are in. */
  async readAll(): Promise<Outcome> {
    const listing = this.listing as Listing
    const readings = listing.lists.map(async (list) => {
      const reading = await this.read(listing, list)
      if (reading.hasChanged) this.announce(listing, list.kind)
      return reading
    })
    const tools = await readings[0]
    await finishesWithin(Promise.all(readings), FIRST_CALL_MS)
    listing.listedAt = Date.now()
    return tools as Outcome
  }

  /** The run is being replaced, and what it still says belongs to no catalog. */
  stop(): void {
    this.#isStopped = true
    for (const rereading of this.#rereadings.values()) rereading.stop()
  }

  async #survey(listing: Listing, isGreeted: boolean): Promise<void> {
    const isFresh = !this.run.wasCalled
    const announced = new Set<ListKind>()
    const readAll = (lists: List[]): Promise<boolean>[] =>
      lists.map(async (list) => {
        const fetching = list === TOOLS ? this.#fetchOpeningTools(listing) : this.#fetchOthers(listing, list)
        const noted = fetching.then((reading) => {
          if (this.#note(listing, list, reading, isFresh) && !announced.has(list.kind)) {
            announced.add(list.kind)
            this.announce(listing, list.kind)
          }
          return reading
        })
        if (list === TOOLS) this.tools ??= noted.then(({ outcome }) => outcome)
        const { outcome, part } = await noted
        return list !== TOOLS || part !== undefined || outcome.result !== undefined || isNotFound(outcome)
      })
    const greeting = isGreeted ? undefined : this.run.ask(listing.greeting, listing.params)
    const wasKnown = listing.capabilities !== undefined
    if (wasKnown) this.#follow(listing)
    const expected = listing.lists
    const reading = readAll(expected)
    const greeted = await greeting
    if (greeted && !greeted.failure && !this.#isStopped)
      this.listings.note(listing, listing.greeting, greeted.result ? greeted : undefined)
    if (!wasKnown) this.#follow(listing)
    const rest = readAll(listing.lists.filter((list) => !expected.includes(list)))
    const isWhole = (await Promise.all([...reading, ...rest])).every(Boolean)
    if (isWhole && isFresh && listing.isListed && !this.#isStopped) this.listings.learnFrom(listing)
  }

  /** A legacy server announces changes unasked, and a modern one only to a listen. */
  #follow(listing: Listing): void {
    const kinds = LIST_KINDS.filter((kind) => listing.announcesChanges(kind))
    if (listing !== this.listing || listing.era === 'legacy' || kinds.length === 0) return
    const filter = Object.fromEntries(kinds.map((kind) => [`${kind}ListChanged`, true]))
    listen(this.run, filter, 0, (notification) => {
      for (const kind of kinds) if (notification?.method?.includes(`/${kind}/`) ?? true) this.takeChange(kind)
    })
  }

  /** The first call waits for this, and for the tools that the server is known to add after its handshake. */
  #fetchOpeningTools(listing: Listing): Promise<Reading> {
    const waitMs = toolsWaitMs(listing)
    const expected = waitMs > 0 && contentsOf(TOOLS, listing.record[TOOLS.method])
    const deadline = performance.now() + waitMs
    const fetchUntilWhole = async (): Promise<Reading> => {
      const { outcome } = await readList(TOOLS, listing.era, listing.params, (...words) =>
        this.run.ask(...words),
      )
      if (outcome.error && !outcome.failure && listing.capabilities && !listing.capabilities.tools)
        return { outcome: NOT_FOUND }
      const isShort =
        expected && outcome.result && (contentsOf(TOOLS, outcome)?.length ?? 0) < expected.length
      return isShort && performance.now() < deadline ? sleep(POLL_MS).then(fetchUntilWhole) : { outcome }
    }
    const fetching = fetchUntilWhole()
    if (expected || listing.era === 'legacy')
      void this.run.queue.pauseUntil(fetching, expected ? waitMs : FIRST_CALL_MS)
    return fetching
  }

  #fetchOthers(listing: Listing, list: List): Promise<Reading> {
    const isOptional = !listing.record[list.method]
    const deadline = performance.now() + OTHERS_MS
    const timeoutMs = (): number => (isOptional ? Math.max(1, deadline - performance.now()) : 0)
    const ask = (method: string, page?: JsonObject): Promise<Outcome> =>
      this.run.ask(method, page, { timeoutMs: timeoutMs() })
    return readList(list, listing.era, listing.params, ask, (count) => isOptional && count >= MAX_OTHERS)
  }

  /** Many servers announce a change after every handshake, for nothing. Tells whether there was one. */
  async #reread(kind: ListKind): Promise<boolean> {
    const listing = this.listing as Listing
    const afterMs = performance.now() - this.#startedAt
    const { isAmidCall } = this.run
    await finishesWithin(this.surveyed, toolsWaitMs(listing) || FIRST_READING_MS)
    const lists = listing.lists.filter((list) => list.kind === kind)
    const readings = await Promise.all(lists.map((list) => this.read(listing, list)))
    const hasChanged = readings.some((reading) => reading.hasChanged)
    // The modern era has no handshake, so its announcements are meant.
    if (hasChanged || listing.era === 'modern') this.announce(listing, kind)
    if (hasChanged && kind === 'tools' && !isAmidCall)
      (this.run.wasCalled ? suspectLateTools : noteLateTools)(this.listings, listing, afterMs)
    return hasChanged
  }

  /** Tells whether the list differs from the one before. */
  #note(listing: Listing, list: List, { outcome, part }: Reading, isFresh: boolean): boolean {
    if (this.#isStopped) return false
    // What a call has changed may be its caller's private data, so it reaches neither the disk nor another client.
    const see = (seen?: Outcome): void =>
      this.listings[isFresh ? 'note' : 'noteUnstored'](listing, lastSeen(list), seen)
    if (part && list !== TOOLS) see(part)
    const before = listing.current[list.method]
    const isSame = outcome.result !== undefined && outcome.result === before?.result
    const contents = isSame ? undefined : contentsOf(list, outcome)
    if (!isSame && contents === undefined && !isNotFound(outcome)) return false
    if (isFresh) this.listings.note(listing, list.method, outcome)
    listing.current[list.method] = outcome
    listing.outdated.delete(list.method)
    const isAsRecorded = outcome.result === listing.record[list.method]?.result
    see(isAsRecorded ? undefined : outcome)
    return !isSame && before !== undefined && contents !== contentsOf(list, before)
  }
}
