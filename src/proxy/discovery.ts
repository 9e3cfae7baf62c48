import type { Listing } from '../catalog/listing.ts'
import { paramsOf } from '../protocol/envelope.ts'
import { NoAnswer, SessionExpired } from '../protocol/failures.ts'
import { type List, TOOLS } from '../protocol/lists.ts'
import { LEGACY_REVISIONS } from '../protocol/modern.ts'
import { isNotFound, NOT_FOUND, type Outcome, outcomeOf } from '../protocol/outcome.ts'
import { isObject, type JsonObject } from '../support/json.ts'
import { ownListing } from '../upstream/handshake.ts'
import { watchMs } from '../upstream/late-tools.ts'
import { readList } from '../upstream/read-list.ts'
import type { Run } from '../upstream/run.ts'
import type { Upstream } from '../upstream/upstream.ts'
import type { ClientSession } from './client-session.ts'
import { withoutHidden } from './filter.ts'
import type { Forwarder } from './forward.ts'
import type { Listens } from './listens.ts'
import type { OpenRequest } from './open-request.ts'

/** Answers the requests with which a client learns about a server: from the catalog when it can. */
export class Discovery {
  /** A probe that has had no result: the server refused it, stayed silent or exited, as legacy ones do. */
  #failedProbe?: { listing: Listing; request: OpenRequest; refusal?: Outcome }
  /** The run that has the client's own `initialize`, until it has answered that. */
  #greeting?: Run
  #sharedListing?: Listing

  constructor(
    private readonly upstream: Upstream,
    private readonly forwarder: Forwarder,
    private readonly listens: Listens,
    private readonly session?: ClientSession,
  ) {}

  /** That of a legacy client, once it has sent `initialize`. */
  get listing(): Listing | undefined {
    return this.session?.handshake?.listing ?? this.#sharedListing
  }

  async initialize(request: OpenRequest): Promise<void> {
    const { upstream, session } = this
    const params = paramsOf(request.message)
    this.forwarder.clientInfo = params.clientInfo
    if (!session) return request.answer(inRevision(await this.#greetShared(request), params.protocolVersion))
    const listing = upstream.listings.legacy(params)
    const recorded = (): Outcome | undefined => (upstream.run ? undefined : usable(listing, 'initialize'))
    const elsewhere = recorded() ? undefined : upstream.catchUp(listing)
    if (elsewhere) await elsewhere
    const known = recorded()
    // This handshake takes the place of any earlier one, which a wake would replay first.
    if (!known) session.initialized = session.handshake = undefined
    // A client that connects again means to try again now.
    upstream.recovery.reset()
    const run = known ? undefined : upstream.wakeToList(listing)
    session.handshake = { params, listing }
    if (!run) return request.answer(known as Outcome)
    this.#greeting = run
    run.mayFail = false
    this.forwarder.send(request, run, 'listing', (answer) => {
      const outcome = outcomeOf(answer)
      this.#greeting = undefined
      if (outcome.result !== undefined) this.#noteGreeting(run, listing, outcome)
      else session.initialized = session.handshake = undefined
      if (outcome.failure) run.end('failed', outcome.failure.message)
      else if (outcome.error) upstream.listings.forgetRefusedProbes()
      request.answer(answer instanceof NoAnswer ? outcome : answer.bytes)
    })
  }

  /** A legacy server's lists are final only once it has been told that the handshake is over. */
  surveyIfGreeted(run: Run): void {
    const { handshake, initialized } = this.session ?? {}
    if (run !== this.#greeting && handshake && initialized)
      run.queue.add(() => run.lister.survey(handshake.listing))
  }

  /** For a client that is ready for messages. */
  keepIfSpeaksFirst(listing = this.listing): void {
    const { upstream } = this
    if (!listing?.speaksFirst) return
    upstream.speaksFirst = true
    const run = upstream.run ?? (upstream.recovery.backoff() ? undefined : upstream.wake())
    run?.idle.restart()
    if (listing.era === 'modern') run?.queue.add(() => run.lister.survey(listing))
  }

  probe(request: OpenRequest, listing: Listing): void {
    // After `initialize`, even a server of both eras says that there is no such method.
    const known = this.listing ? NOT_FOUND : usable(listing, 'server/discover')
    if (known) return void request.answer(known)
    const run = this.upstream.wake()
    run.mayFail = this.session !== undefined
    this.#failedProbe = { listing, request }
    this.forwarder.send(request, run, 'listing', (answer) => {
      const outcome = outcomeOf(answer)
      // Any other error may pass, and is believed only if `initialize` then works.
      const isVerdict = outcome.result !== undefined || isNotFound(outcome)
      if (isVerdict) this.upstream.listings.note(listing, 'server/discover', outcome)
      if (!outcome.failure) this.#failedProbe = isVerdict ? undefined : { listing, request, refusal: outcome }
      request.answer(answer instanceof NoAnswer ? outcome : answer.bytes)
    })
  }

  async list(request: OpenRequest, list: List, listing: Listing): Promise<void> {
    const { upstream } = this
    const recorded = (): Outcome | undefined =>
      upstream.isAwake || upstream.listings.followFiles(listing) ? undefined : recordedList(listing, list)
    if (listing.era === 'modern') this.keepIfSpeaksFirst(listing)
    const elsewhere = recorded() ? undefined : upstream.catchUp(listing)
    if (elsewhere) await elsewhere
    let outcome = recorded() ?? (await this.#read(request, list, listing))
    if (outcome.failure instanceof SessionExpired) outcome = await this.#read(request, list, listing)
    request.answer(withoutHidden(outcome, list, upstream.config))
  }

  /** Takes a listen for changes of lists, which needs no process and outlasts each one. */
  async listen(request: OpenRequest, listing: Listing): Promise<void> {
    if (!listing.capabilities) {
      const outcome = await this.#during(request, listing, (run) =>
        run.ask(listing.greeting, listing.params, { skipsQueue: false }),
      )
      if (outcome.error) return request.answer(outcome)
      this.upstream.listings.note(listing, listing.greeting, outcome)
    }
    if (request.isOver) return
    request.onCancel = this.listens.accept(request.message, listing.capabilities ?? {})
    const { run } = this.upstream
    run?.queue.add(() => run.lister.survey(listing))
  }

  #read(request: OpenRequest, list: List, listing: Listing): Promise<Outcome> {
    const { message } = request
    const params = message.body.params === undefined ? undefined : paramsOf(message)
    const isFinal = listing.era === 'modern' || !this.session || this.session.initialized
    return this.#during(request, listing, async (run) => {
      if (isFinal) return run.lister.read(listing, list, params, false)
      return (
        await readList(list, 'legacy', params, (method, page) => run.ask(method, page, { skipsQueue: false }))
      ).outcome
    })
  }

  /** The server runs for as long as the work does, or until the request is cancelled. */
  async #during(
    request: OpenRequest,
    listing: Listing,
    work: (run: Run) => Promise<Outcome>,
  ): Promise<Outcome> {
    const run = this.upstream.wakeToList(listing)
    if (listing.era === 'modern') run.queue.add(() => run.lister.survey(listing))
    const release = run.idle.hold()
    request.run = run
    request.onCancel = release
    return work(run).finally(release)
  }

  async #greetShared(request: OpenRequest): Promise<Outcome> {
    const listing = ownListing(this.upstream.listings, 'legacy')
    const outcome =
      usable(listing, 'initialize') ??
      (await this.#during(request, listing, async (run) => {
        await run.settled
        return (
          run.refusal ?? usable(listing, 'initialize') ?? outcomeOf(new NoAnswer(run.endedBy ?? '', false))
        )
      }))
    if (outcome.result !== undefined) this.#sharedListing = listing
    return outcome
  }

  /** The server speaks the legacy era, so a probe that it ignored or died on can be answered from now on. */
  #noteGreeting(run: Run, listing: Listing, outcome: Outcome): void {
    const { listings } = this.upstream
    listings.note(listing, 'initialize', outcome)
    const probe = this.#failedProbe
    this.#failedProbe = undefined
    if (probe) listings.note(probe.listing, 'server/discover', probe.refusal ?? NOT_FOUND)
    probe?.request.answer(NOT_FOUND)
    probe?.request.onCancel?.()
    this.surveyIfGreeted(run)
    if (this.session?.initialized) this.keepIfSpeaksFirst()
  }
}

function usable({ current, outdated }: Listing, method: string): Outcome | undefined {
  return outdated.has(method) ? undefined : current[method]
}

function recordedList(listing: Listing, list: List): Outcome | undefined {
  const known = usable(listing, list.method)
  if (list !== TOOLS) {
    const isUnadvertised =
      !listing.current[list.method] && listing.capabilities && !listing.capabilities[list.kind]
    return isUnadvertised ? NOT_FOUND : known
  }
  return listing.lacksTools || watchMs(listing) > 0 ? undefined : known
}

/** A client must be answered in a revision that it knows. The legacy ones only add to each other. */
function inRevision(outcome: Outcome, requested: unknown): Outcome {
  if (outcome.result === undefined) return outcome
  const result = JSON.parse(outcome.result) as JsonObject
  const known = LEGACY_REVISIONS.find((revision) => revision === requested)
  if (known && known >= '2024-11-05' && known < String(result.protocolVersion)) result.protocolVersion = known
  if (isObject(result.capabilities) && isObject(result.capabilities.tasks))
    delete result.capabilities.tasks.list
  return { result: JSON.stringify(result) }
}
