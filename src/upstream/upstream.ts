import { setImmediate } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import { identify } from '../catalog/identity.ts'
import type { Listing } from '../catalog/listing.ts'
import { Listings } from '../catalog/listings.ts'
import type { Launch, UpstreamConfig, Variables } from '../config/types.ts'
import type { Envelope } from '../protocol/envelope.ts'
import { changeMethod, LIST_KINDS, type ListKind } from '../protocol/mcp.ts'
import type { Question } from '../protocol/peer.ts'
import { messageOf } from '../support/errors.ts'
import type { Log } from '../support/product.ts'
import type { Secrets } from '../support/secrets.ts'
import { finishesWithin, MAX_TIMER_MS } from '../support/time.ts'
import { accountOf } from '../transport/auth/credentials.ts'
import { secretsOf } from '../transport/environment.ts'
import { runnerChoices } from '../transport/runner/choices.ts'
import type { LaunchContext, Transport } from '../transport/transport.ts'
import { idleMsOf } from './idle.ts'
import { endWatch, watchMs } from './late-tools.ts'
import { Recovery } from './recovery.ts'
import { type Ending, Run } from './run.ts'
import { Subscriptions } from './subscriptions.ts'

/** How long calls in flight may go on under the account before. */
const SIGN_IN_DRAIN_MS = 2000

/** How long other sessions wait for the lists of a server that has answered. Its client may never ask for them. */
const OTHERS_WAIT_MS = 3000

export type UpstreamState = 'asleep' | 'starting' | 'running' | 'failed'

export interface UpstreamHost {
  /** The environment that the server inherits. */
  inherited: Variables
  cacheFolder: string
  log: Log
  /** The listings that some run of this process is reading for the first time. */
  firstListings?: Map<string, Promise<unknown>>
  connect(upstream: Upstream, run: Run, context: LaunchContext): Promise<Transport>
  /** Takes each failed start and crash. */
  onFailure?(upstream: Upstream, what: string): void
  /** Takes what a server has printed that a person may need to see, with what the server is doing. */
  onOutput?(upstream: Upstream, state: string, output: string): void
}

/** All that differs between the modes. */
export interface Policy {
  /** Returns the work that brings a new run, once it is launched, to where its client believes the server is. */
  open(run: Run): () => Promise<void>
  answer(question: Question, run: Run): void
  /** Whether one client gets every message as it is. Otherwise we read them, and a flood stops the server. */
  isTransparent?: boolean
  /** Whether a start may fail by design, and so is not reported. */
  isProbe?: boolean
}

export interface Listener {
  /** A notification that belongs to no request and to no list. */
  onGeneral?(message: Envelope): void
  onListChanged?(listing: Listing, kind: ListKind): void
  /** What is recorded of the server, or whether it runs, may be another now. */
  onUpdate?(): void
}

/** One server's sleep and wake. There is never more than one process of it at a time. */
export class Upstream {
  readonly recovery = new Recovery(() => this.config)
  readonly subscriptions = new Subscriptions(() => this.config.toolCallTimeoutMs)
  readonly listeners = new Set<Listener>()
  readonly listings = new Listings({
    keyOf: (variant) => {
      const { inherited, cacheFolder: folder } = this.host
      // Taken now, since a run that began before an edit must still hide the secrets of its own entry.
      const secrets = this.#secrets
      return { folder, identity: identify(this.config.launch, inherited, variant + this.#account), secrets }
    },
    onChange: () => this.#tell(),
    onUnsaved: (error) => {
      if (!this.#hasCacheFailed)
        this.host.log(`the catalog of "${this.config.name}" is not cached: ${messageOf(error)}`)
      this.#hasCacheFailed = true
    },
  })
  /** From its launch, and so before it is ready. */
  run?: Run
  /** Whether it is restarted after a failure with no call to ask for that. */
  isKeptAlive = false
  /** Whether its client waits for what it sends unasked, so that it must never sleep. */
  speaksFirst = false
  #account: string
  #secrets: () => Secrets
  /** Resolves when the processes of all earlier runs have ended. */
  #gone: Promise<unknown>
  #restartTimer?: NodeJS.Timeout
  #hasCacheFailed = false
  #hasStartFailed = false
  isClosed = false

  /** `predecessorGone` is the stop of this server under an earlier owner, which no start may overlap. */
  constructor(
    public config: UpstreamConfig,
    private readonly host: UpstreamHost,
    readonly policy: Policy,
    predecessorGone: Promise<unknown> = Promise.resolve(),
  ) {
    this.#account = accountOf(config.launch)
    this.#secrets = this.#lazySecrets()
    this.#gone = predecessorGone
  }

  get state(): UpstreamState {
    if (this.run) return this.run.readyAt === undefined ? 'starting' : 'running'
    return this.recovery.lastError ? 'failed' : 'asleep'
  }

  get secrets(): Secrets {
    return this.#secrets()
  }

  /** False while a remote session is only kept for the next call. */
  get isAwake(): boolean {
    return this.run?.isSuspended === false
  }

  /** Whether a client waits for messages of the server's own. */
  get #isAwaited(): boolean {
    return this.speaksFirst || this.subscriptions.size > 0
  }

  /** Starts the server unless it runs, and returns at once. What is given to the run waits for its start. */
  wake(): Run {
    if (this.isClosed) throw new Error('was closed. Try again.')
    this.followSignIn()
    const backoff = this.run ? undefined : this.recovery.backoff()
    if (backoff) throw new Error(`${backoff}: ${this.recovery.lastError}`)
    return this.run ?? this.#start()
  }

  /** Like `wake`, for a listing that is not on record. Other sessions can then wait for it, and start nothing. */
  wakeToList(listing: Listing): Run {
    const run = this.wake()
    const { firstListings } = this.host
    const key = this.config.name + listing.variant
    if (firstListings && !listing.isListed && !firstListings.has(key)) {
      const surveyed = Promise.race([run.lister.surveyed, run.ended])
      const read = run.settled.then(() => finishesWithin(surveyed, OTHERS_WAIT_MS)).then(() => setImmediate())
      firstListings.set(
        key,
        read.then(() => firstListings.delete(key)),
      )
    }
    return run
  }

  /** Loads what others have stored of a listing. Gives a promise only while another session is still reading it. */
  catchUp(listing: Listing): Promise<void> | undefined {
    if (this.run) return undefined
    listing.load()
    const reading = this.host.firstListings?.get(this.config.name + listing.variant)
    return reading?.then(() => listing.load())
  }

  /** Whether this is the server of that entry. */
  runs({ name, launch }: UpstreamConfig): boolean {
    return (
      !this.isClosed &&
      name === this.config.name &&
      isDeepStrictEqual(whatRuns(launch), whatRuns(this.config.launch))
    )
  }

  /** `login` and `logout` run in other processes. */
  followSignIn(): void {
    if (accountOf(this.config.launch) !== this.#account) this.#relaunch(SIGN_IN_DRAIN_MS)
  }

  /** Takes an edited entry. Only a new launch restarts the server, once its calls are done or after `drainMs`. */
  reconfigure(config: UpstreamConfig, drainMs?: number): void {
    const isSame = this.runs(config)
    this.config = config
    if (isSame) this.run?.idle.restart()
    else this.#relaunch(drainMs)
  }

  /** Ends the current run, once its requests are answered or after `drainMs`. New ones wait for the next run. */
  async stop(drainMs = 0): Promise<void> {
    const { run } = this
    if (run) {
      this.#detach(run)
      const drained = finishesWithin(Promise.race([run.idle.drained(), run.ended]), drainMs)
      if (drainMs === 0) run.end('stopped')
      this.#gone = Promise.all([this.#gone, drained.then(() => run.end('stopped'))]).then(() => run.gone)
    }
    await this.#gone
  }

  /** Forgets a remote session that the server has dropped. Its calls learn that by themselves, and then it closes. */
  discard(run: Run): void {
    if (this.run !== run) return
    this.#detach(run)
    void run.idle.drained().then(() => run.end('stopped'))
  }

  /** Stops it for good. Resolves when its processes are gone. */
  close(drainMs?: number): Promise<void> {
    this.isClosed = true
    clearTimeout(this.#restartTimer)
    this.subscriptions.clear()
    return this.stop(drainMs)
  }

  #start(): Run {
    const { host, policy, secrets, config } = this
    clearTimeout(this.#restartTimer)
    const run: Run = new Run({
      name: config.name,
      secrets,
      listings: this.listings,
      idleMs: () =>
        this.speaksFirst
          ? Number.POSITIVE_INFINITY
          : idleMsOf(this.config, run.uses, run.lister.listing && watchMs(run.lister.listing)),
      onQuestion: (question) => {
        if (!policy.isTransparent) run.transport?.noteUnasked?.(question.request.bytes)
        policy.answer(question, run)
      },
      onGeneral: (message) => this.#hear(message, run),
      onListChanged: (listing, kind) => {
        for (const listener of this.listeners) listener.onListChanged?.(listing, kind)
      },
      onOutput: (state, output) => host.onOutput?.(this, state, output),
      onReady: () => {
        this.recovery.started()
        this.#tell()
      },
      onExpired: () => this.#replaceSession(run),
      // A server may have only one session to give. An entry's own timeout asks for its end all the same.
      keepsSession: () => !this.config.hasOwnIdleTimeout || run.uses.size === 1,
      onSuspended: () => {
        this.#noteUnused(run)
        this.#tell()
      },
      onOver: (ending) => this.#noteEnd(run, ending),
    })
    const echo = (line: string): void => void (this.config.debug && host.log(`[${config.name}] ${line}`))
    const previousGone = this.#gone
    const launch = async (signal: AbortSignal): Promise<Transport> => {
      await previousGone
      signal.throwIfAborted()
      this.listings.refreshKeys()
      // The package that npx or uvx chose may have been mended since.
      if (this.#hasStartFailed) runnerChoices.delete(config.launch)
      return host.connect(this, run, {
        inherited: host.inherited,
        secrets,
        signal,
        echo: config.debug ? echo : undefined,
      })
    }
    this.run = run
    const renew = this.subscriptions.carryOver(run)
    const opening = policy.open(run)
    run.start(launch, () => opening().then(renew), config.startupTimeoutMs)
    return run
  }

  #hear(message: Envelope, run: Run): void {
    const { method, bytes } = message
    const changed = LIST_KINDS.find((kind) => method === changeMethod(kind))
    if (!this.policy.isTransparent) {
      run.transport?.noteUnasked?.(bytes)
      if (method === 'notifications/resources/updated') return void this.subscriptions.deliver(message)
    }
    if (changed && run.lister.takeChange(changed, message)) return
    for (const listener of this.listeners) listener.onGeneral?.(message)
  }

  #relaunch(drainMs = MAX_TIMER_MS): void {
    this.run?.lister.stop()
    this.#account = accountOf(this.config.launch)
    this.#secrets = this.#lazySecrets()
    this.recovery.reset()
    this.listings.invalidate()
    void this.stop(drainMs)
    this.#tell()
    if (this.#isAwaited && !this.run && !this.isClosed) this.#start().uses.add('proxied read')
  }

  /** The next call opens a new session, but a subscriber makes none. */
  #replaceSession(run: Run): void {
    if (this.run !== run) return
    this.discard(run)
    if (!this.#isAwaited) return
    this.recovery.crashed('its session expired.', performance.now() - (run.readyAt ?? performance.now()))
    this.#planRestart(run)
  }

  #noteUnused({ lister: { listing }, uses }: Run): void {
    if (listing && uses.size === 1) endWatch(this.listings, listing)
  }

  #detach(run: Run): void {
    this.run = undefined
    run.abandonState()
    run.idle.releaseLasting()
    this.#tell()
  }

  #noteEnd(run: Run, ending: Ending): void {
    if (this.run !== run) return
    this.#gone = Promise.all([this.#gone, run.gone]).then(() => {})
    if (ending === 'idle') this.#noteUnused(run)
    this.#detach(run)
    const { readyAt } = run
    this.#hasStartFailed = ending === 'failed' && readyAt === undefined && !run.mayFail
    if (ending !== 'failed' || (readyAt === undefined && run.mayFail)) return
    const error = `${run.endedBy}.${run.lastOutput()}`
    if (readyAt === undefined) this.recovery.startFailed(error, run.retryAfterMs)
    else this.recovery.crashed(error, performance.now() - readyAt)
    if (readyAt !== undefined) this.host.onFailure?.(this, 'stopped by itself')
    else if (!this.policy.isProbe) this.host.onFailure?.(this, 'failed to start')
    if (this.isKeptAlive || this.#isAwaited) this.#planRestart(run)
  }

  #planRestart(run: Run): void {
    const delay = this.recovery.restartDelayMs()
    if (delay === undefined || this.isClosed) return
    const restart = (): void => {
      for (const use of run.uses) (this.run ?? this.#start()).uses.add(use)
    }
    this.#restartTimer = setTimeout(restart, Math.min(delay, MAX_TIMER_MS)).unref()
  }

  #tell(): void {
    for (const listener of this.listeners) listener.onUpdate?.()
  }

  /** Finding them takes a pass over the environment, which a sleeping server is spared. */
  #lazySecrets(): () => Secrets {
    const { launch, variables } = this.config
    let secrets: Secrets | undefined
    return () => {
      secrets ??= secretsOf(launch, this.host.inherited, variables)
      return secrets
    }
  }
}

/** The settings for `envFrom` decide only whether a start is refused. */
function whatRuns(launch: Launch): object {
  return { ...launch, allowEmpty: undefined, envFromTimeoutMs: undefined }
}
