import type { ServerConfig, Variables } from '../config/types.ts'
import { messageOf } from '../support/errors.ts'
import type { Log } from '../support/product.ts'
import type { Secrets } from '../support/secrets.ts'
import { finishesWithin, MAX_TIMER_MS } from '../support/time.ts'
import {
  changeMethod,
  type Era,
  LIST_KINDS,
  type ListKind,
  type Notification,
  type Offer,
} from '../wire/mcp.ts'
import type { Abilities } from './abilities.ts'
import { Audience } from './audience.ts'
import type { Clients } from './caller.ts'
import { IdleRule } from './idle.ts'
import { Recovery } from './recovery.ts'
import { type OpenChannel, type Run, startRun } from './run.ts'
import { StaleLists } from './stale-lists.ts'
import { Subscriptions } from './subscriptions.ts'

/** A terminal command closes right after its call, and the lists that were asked for behind it are nearly in. */
const LAST_LISTING_MS = 100

export type UpstreamState = 'asleep' | 'starting' | 'running' | 'failed'

export interface UpstreamHost {
  inherited: Variables
  secrets(): Secrets
  log: Log
  logFailure?: Log
  openChannel?: OpenChannel
  clients: Clients
  /** Called before each start. Tells the era that the server spoke last time, and whether its lists are known. */
  beforeStart(): Promise<{ knownEra?: Era; isListed: boolean }>
  /** Takes each listing. `opening` is true for the first one of a run. */
  onOffer(offer: Offer, declared: Abilities, opening: boolean): void
}

/** One server's sleep and wake. There is never more than one run of it at a time. */
export class Upstream {
  readonly recovery: Recovery
  readonly audience: Audience
  readonly subscriptions: Subscriptions
  readonly #idle = new IdleRule(
    () => (this.#wanted ? this.config.idleMs || Number.POSITIVE_INFINITY : 0),
    () => void this.stop(),
  )
  readonly #closing = new AbortController()
  #run?: Run
  #starting?: Promise<Run>
  #stopped: Promise<unknown> = Promise.resolve()
  readonly #staleLists = new StaleLists({
    run: () => this.#run,
    relist: (run, kinds) => this.relist(run, kinds),
    hold: () => (this.#wanted ? undefined : this.hold()),
  })
  /** False for a run that was started only to read its tools. */
  #wanted = false
  /** Cuts short the stop of a run that nobody used, which has no state to save. */
  #hurryStop?: () => Promise<void>
  #restartTimer?: NodeJS.Timeout

  constructor(
    readonly config: ServerConfig,
    private readonly host: UpstreamHost,
  ) {
    this.recovery = new Recovery(config)
    this.audience = new Audience(config.name, host.clients, () => this.hold())
    this.subscriptions = new Subscriptions(config.toolCallTimeoutMs, () => this.hold())
  }

  get state(): UpstreamState {
    if (this.#run) return 'running'
    if (this.#starting) return 'starting'
    return this.recovery.lastError ? 'failed' : 'asleep'
  }

  get run(): Run | undefined {
    return this.#run
  }

  /** Pending while a change that the server announced is being read. */
  get relisting(): Promise<void> | undefined {
    return this.#staleLists.reading
  }

  get startsAtLoad(): boolean {
    return this.config.lifecycle === 'eager' || this.config.lifecycle === 'keep-alive'
  }

  /** Nothing stops the server as idle until the returned function is called. */
  hold(): () => void {
    return this.#idle.hold()
  }

  /** Starts the server unless it runs. After a `listing` alone, it stops as soon as nothing holds it. */
  async wake(purpose: 'use' | 'listing'): Promise<Run> {
    if (this.#closing.signal.aborted) throw new Error('is being unloaded. Try again.')
    const obstacle = this.#run || this.#starting ? undefined : this.recovery.obstacle()
    if (obstacle) throw new Error(`${obstacle}: ${this.recovery.lastError}`)
    this.#wanted ||= purpose === 'use'
    if (this.#run) return this.#run
    this.#starting ??= this.#start()
    return this.#starting
  }

  /** Reads the lists of a running server again. */
  async relist(run: Run, kinds?: readonly ListKind[]): Promise<void> {
    const offer = await run.session.readOffer(this.config.startupTimeoutMs, kinds)
    if (this.#run === run) this.host.onOffer(offer, run.session.abilities, false)
  }

  /** Replaces a run that began before its client was known, unless it may hold state. */
  redeclare(): void {
    if (!this.#run || !this.#isOutdated(this.#run) || this.audience.hasVisits) return
    const isWanted = this.#wanted
    this.#retire(this.#run, this.#run.link.kill())
    if (isWanted) this.wake('use').catch(() => 'it is logged, and shown in status')
  }

  /** Ends the current run. Resolves when its processes are gone. */
  async stop(): Promise<void> {
    if (this.#run) this.#retire(this.#run, this.#run.link.stop())
    await this.#stopped
  }

  /** Forgets a run that the server has dropped. Calls still on it learn that by themselves, and then it closes. */
  discard(run: Run): void {
    if (this.#run !== run) return
    this.#retire(run, Promise.resolve())
    void this.#idle.drained().then(() => run.link.kill())
  }

  /** Lets calls in flight finish, then stops for good. */
  async close(): Promise<void> {
    this.#closing.abort(new Error('it was unloaded'))
    clearTimeout(this.#restartTimer)
    this.subscriptions.clear()
    await this.#idle.drained()
    if (this.relisting) await finishesWithin(this.relisting, LAST_LISTING_MS)
    // A pending idle timer would keep a closed gateway in memory.
    this.#wanted = false
    this.hold()()
    await this.stop()
  }

  async #start(): Promise<Run> {
    const { host } = this
    const release = this.hold()
    clearTimeout(this.#restartTimer)
    try {
      void this.#hurryStop?.()
      await this.#stopped
      const { run, offer } = await this.#launch()
      this.#run = run
      this.recovery.started()
      host.onOffer(offer, run.session.abilities, true)
      this.subscriptions.renew(run.session)
      this.#staleLists.read()
      void run.link.ended.then((cause) => this.#noteEnd(run, cause))
      return run
    } catch (error) {
      this.#wanted = false
      this.recovery.startFailed(host.secrets().mask(messageOf(error)))
      this.#recover('failed to start')
      throw new Error(`failed to start: ${this.recovery.lastError}`)
    } finally {
      this.#starting = undefined
      release()
    }
  }

  async #launch(): Promise<{ run: Run; offer: Offer }> {
    const { config, host, audience } = this
    const { knownEra, isListed } = await host.beforeStart()
    audience.beginRun()
    const started = await startRun(config, {
      inherited: host.inherited,
      openChannel: host.openChannel,
      secrets: host.secrets(),
      knownEra,
      audience,
      // A call does not wait for lists that the catalog has already.
      kinds: isListed ? ['tools'] : LIST_KINDS,
      signal: this.#closing.signal,
      echo: config.debug ? (line) => host.log(`[${config.name}] ${line}`) : undefined,
      onNotification: (notification) => this.#hear(notification),
      warn: (message) => host.log(host.secrets().mask(`server "${config.name}": ${message}`)),
      onAbandoned: (stopped) => {
        this.#stopped = stopped
      },
    })
    if (isListed) for (const kind of started.run.session.otherKinds) this.#staleLists.add(kind)
    if (!this.#isOutdated(started.run)) return started
    await started.run.link.kill()
    return this.#launch()
  }

  /** A legacy server learns what the client can answer only once, in the handshake. */
  #isOutdated({ session }: Run): boolean {
    return session.era === 'legacy' && !session.isUsed && session.abilities !== this.host.clients.abilities
  }

  #hear({ method, params = {} }: Notification): void {
    const changed = LIST_KINDS.find((kind) => method === changeMethod(kind))
    if (changed) {
      this.#staleLists.add(changed)
      this.#staleLists.read()
    } else if (method === 'notifications/resources/updated') this.subscriptions.deliver(params)
    else if (method === 'notifications/message') this.audience.log(params, this.host.secrets())
    else if (method === 'notifications/elicitation/complete') this.host.clients.resident?.onUrlDone?.(params)
  }

  #noteEnd(run: Run, cause: string): void {
    if (this.#run !== run) return
    this.#retire(run, run.link.kill())
    this.recovery.crashed(`${cause}.${run.link.lastOutput()}`, performance.now() - run.startedAt)
    this.#recover('stopped by itself')
  }

  #retire(run: Run, stopped: Promise<void>): void {
    run.life.stateLost = run.link.holdsState()
    this.#hurryStop = this.#wanted || run.link.kind === 'http' ? undefined : run.link.kill
    this.#run = undefined
    this.#wanted = false
    this.#staleLists.clear()
    this.#stopped = stopped
  }

  /** Logs trouble, and schedules the restart of a server that should always run. */
  #recover(what: string): void {
    if (this.#closing.signal.aborted) return
    this.host.logFailure?.(`server "${this.config.name}" ${what}: ${this.recovery.lastError}`)
    const delay =
      this.startsAtLoad || this.subscriptions.size > 0 ? this.recovery.restartDelayMs() : undefined
    if (delay === undefined) return
    const restart = (): void => {
      this.#wanted = true
      this.#starting = this.#start()
      this.#starting.catch(() => 'it is logged, and retried from here')
    }
    this.#restartTimer = setTimeout(restart, Math.min(delay, MAX_TIMER_MS)).unref()
  }
}
