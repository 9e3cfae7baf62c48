import type { ServerConfig, Variables } from '../config/types.ts'
import { messageOf } from '../support/errors.ts'
import type { Log } from '../support/product.ts'
import type { Secrets } from '../support/secrets.ts'
import { MAX_TIMER_MS, sleep } from '../support/time.ts'
import type { Era, Offer } from '../wire/mcp.ts'
import { IdleRule } from './idle.ts'
import { Recovery } from './recovery.ts'
import { type OpenChannel, type Run, startRun } from './run.ts'

export type UpstreamState = 'asleep' | 'starting' | 'running' | 'failed'

export interface UpstreamHost {
  inherited: Variables
  secrets(): Secrets
  log: Log
  logFailure?: Log
  openChannel?: OpenChannel
  /** Called before each start. Tells the era that the server spoke last time. */
  beforeStart(): Promise<Era | undefined>
  /** Takes each listing. `opening` is true for the first one of a run. */
  onOffer(offer: Offer, opening: boolean): void
}

/** Keeps a server that announces changes without end from keeping us busy. */
const RELIST_GAP_MS = 50

/** One server's sleep and wake. There is never more than one run of it at a time. */
export class Upstream {
  readonly recovery: Recovery
  readonly #idle = new IdleRule(
    () => (this.#wanted ? this.config.idleMs || Number.POSITIVE_INFINITY : 0),
    () => void this.stop(),
  )
  readonly #closing = new AbortController()
  #run?: Run
  #starting?: Promise<Run>
  #stopped: Promise<unknown> = Promise.resolve()
  #relisting?: Promise<void>
  #listIsStale = false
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
    return this.#relisting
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

  /** Reads the tools of a running server again. */
  async relist(run: Run): Promise<void> {
    const offer = await run.session.readOffer(this.config.startupTimeoutMs)
    if (this.#run === run) this.host.onOffer(offer, false)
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
    await this.#idle.drained()
    await this.stop()
  }

  async #start(): Promise<Run> {
    const { config, host } = this
    const release = this.hold()
    clearTimeout(this.#restartTimer)
    try {
      void this.#hurryStop?.()
      await this.#stopped
      const { run, offer } = await startRun(config, {
        inherited: host.inherited,
        openChannel: host.openChannel,
        secrets: host.secrets(),
        knownEra: await host.beforeStart(),
        signal: this.#closing.signal,
        echo: config.debug ? (line) => host.log(`[${config.name}] ${line}`) : undefined,
        onToolsChanged: () => this.#noteToolsChanged(),
        onAbandoned: (stopped) => {
          this.#stopped = stopped
        },
      })
      this.#run = run
      this.recovery.started()
      host.onOffer(offer, true)
      if (this.#listIsStale) this.#noteToolsChanged()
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

  #noteToolsChanged(): void {
    this.#listIsStale = true
    const run = this.#run
    if (!run || this.#relisting) return
    this.#listIsStale = false
    const release = this.#wanted ? undefined : this.hold()
    this.#relisting = this.relist(run)
      .catch(() => 'the last good list stays in use')
      .then(async () => {
        release?.()
        if (this.#listIsStale) await sleep(RELIST_GAP_MS)
        this.#relisting = undefined
        if (this.#listIsStale) this.#noteToolsChanged()
      })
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
    this.#listIsStale = false
    this.#stopped = stopped
  }

  /** Logs trouble, and schedules the restart of a server that should always run. */
  #recover(what: string): void {
    if (this.#closing.signal.aborted) return
    this.host.logFailure?.(`server "${this.config.name}" ${what}: ${this.recovery.lastError}`)
    const delay = this.startsAtLoad ? this.recovery.restartDelayMs() : undefined
    if (delay === undefined) return
    const restart = (): void => {
      this.#wanted = true
      this.#starting = this.#start()
      this.#starting.catch(() => 'it is logged, and retried from here')
    }
    this.#restartTimer = setTimeout(restart, Math.min(delay, MAX_TIMER_MS)).unref()
  }
}
