import type { Listings } from '../catalog/listings.ts'
import { type Envelope, toLine } from '../protocol/envelope.ts'
import { NoAnswer, SessionExpired } from '../protocol/failures.ts'
import { type Outcome, outcomeOf } from '../protocol/outcome.ts'
import { type Cancel, type Exchange, Peer, type Question } from '../protocol/peer.ts'
import { messageOf } from '../support/errors.ts'
import type { JsonObject } from '../support/json.ts'
import type { Secrets } from '../support/secrets.ts'
import { formatDuration } from '../support/text.ts'
import { finishesWithin, MAX_TIMER_MS, timerMs } from '../support/time.ts'
import type { Transport } from '../transport/transport.ts'
import { IdleRule, type Use } from './idle.ts'
import { LastingWork } from './lasting-work.ts'
import { Lister, type OnListChanged } from './lister.ts'
import { RemoteSession } from './remote-session.ts'
import { SendQueue } from './send-queue.ts'
import { asksForPerson, watchStart } from './slow-start.ts'

/** The idle rule stopped it, somebody else did, or it failed. */
export type Ending = 'idle' | 'stopped' | 'failed'

/** Outlasts its run, so that a caller can later learn that the state it left is gone. */
export interface Life {
  stateLost: boolean
}

export interface RunHost {
  name: string
  secrets: Secrets
  listings: Listings
  idleMs(): number
  onQuestion(question: Question): void
  onGeneral(message: Envelope): void
  onListChanged: OnListChanged
  /** Takes output that a person may need to see, with what the server is doing. */
  onOutput(state: string, output: string): void
  onReady(): void
  onExpired(): void
  /** Whether an idle remote session is kept, with no connection, for the next call. */
  keepsSession(): boolean
  onSuspended(): void
  onOver(ending: Ending): void
}

interface SendOptions {
  /** With this, the server keeps running until the request is settled or cancelled. */
  use?: Use
  isCall?: boolean
  /** For a request that never ends by itself, and that a stop does not wait for. */
  isLasting?: boolean
  skipsQueue?: boolean
  /** For the check of a session, which all other requests wait for. */
  isCheck?: boolean
}

/** A server may announce what a call has changed just after its answer. */
const AFTER_CALL_MS = 100
const CHECK_MS = 5000
const PROMPT_MS = 1000

/** One process or remote session of a server, from launch to end. Each request is settled exactly once. */
export class Run {
  readonly idle = new IdleRule(
    () => this.host.idleMs(),
    () => this.#becomeIdle(),
  )
  /** Keeps requests in order while the server is not ready for them. */
  readonly queue = new SendQueue()
  readonly work = new LastingWork(this.idle)
  readonly life: Life = { stateLost: false }
  readonly uses = new Set<Use>(['listing'])
  readonly peer: Peer
  readonly lister: Lister
  transport?: Transport
  /** Set once the server has answered, and has been brought to where its client believes it is. */
  readyAt?: number
  /** Whether it has had a tool call, which may have changed its lists. */
  wasCalled = false
  /** Whether a failed start would say nothing about the next, as when a legacy server exits on a probe. */
  mayFail = false
  /** Its answer to our own `initialize`, if it refused that and went on in the modern era. */
  refusal?: Outcome
  /** Whether it is a remote session that is kept with no connection open. */
  isSuspended = false
  /** The wait that the server asked for, when it last refused a request. */
  retryAfterMs?: number
  /** Why it takes nothing more. */
  endedBy?: string
  /** Once it has ended, resolves when its processes have too. */
  gone: Promise<void> = Promise.resolve()
  #noteEnd!: () => void
  readonly ended = new Promise<void>((resolve) => {
    this.#noteEnd = resolve
  })
  #noteReady!: () => void
  /** Resolves when it is ready, or has ended. */
  readonly settled = new Promise<void>((resolve) => {
    this.#noteReady = resolve
  })
  /** Resolves if its start seems to wait for a person, who can only learn of that from us. */
  readonly awaitsPerson = watchStart(
    this.settled,
    () => this.lastOutput(),
    (output) => this.host.onOutput('is still starting', output),
  )
  readonly #abandon = new AbortController()
  readonly #session = new RemoteSession({
    askNow: () => {
      const hasTools = this.lister.listing?.current['tools/list']?.result !== undefined
      return this.ask(hasTools ? 'tools/list' : 'ping', undefined, { timeoutMs: CHECK_MS, isCheck: true })
    },
    onExpired: () => this.host.onExpired(),
  })
  #checkId?: number
  #promptTimer?: NodeJS.Timeout
  #launched: Promise<unknown> = Promise.resolve()
  #isOpen = false
  #hasAnswered = false
  #calls = 0
  #calledAt = Number.NEGATIVE_INFINITY

  constructor(private readonly host: RunHost) {
    this.lister = new Lister(this, host.listings, host.onListChanged)
    this.peer = new Peer(host.name, {
      write: (line) => void (this.endedBy ?? this.transport?.send(line)),
      onQuestion: host.onQuestion,
      onGeneral: host.onGeneral,
      onStray: (line) => this.transport?.noteStray?.(line),
      show: (bytes) => host.secrets.excerpt(bytes),
      onOver: (id, answer) => {
        this.transport?.noteOver?.(id, answer)
        if (!answer) return
        if (answer.body.error && this.#hasSession) this.#session.noteAnswer(answer)
        this.#hasAnswered = true
        this.#checkReady()
      },
    })
  }

  get secrets(): Secrets {
    return this.host.secrets
  }

  /** Whether the server has a tool call, or has only just answered one. */
  get isAmidCall(): boolean {
    return this.#calls > 0 || performance.now() - this.#calledAt < AFTER_CALL_MS
  }

  get #hasSession(): boolean {
    return this.readyAt !== undefined && this.transport?.holdsState?.() === true
  }

  /** `open` may talk to the server before anything that is queued. */
  start(
    launch: (signal: AbortSignal) => Promise<Transport>,
    open: () => Promise<void>,
    timeoutMs: number,
  ): void {
    this.#launched = launch(this.#abandon.signal).then((transport) => this.#attach(transport, timeoutMs))
    const opened = this.#launched.then(open).then(
      () => {
        this.#isOpen = true
        this.#checkReady()
      },
      (error: unknown) => this.end('failed', messageOf(error).replace(/\.$/, '')),
    )
    void this.queue.pauseUntil(opened, MAX_TIMER_MS).finally(this.idle.hold())
  }

  send(exchange: Exchange, { use, isCall, isLasting, skipsQueue, isCheck }: SendOptions): Cancel {
    if (this.endedBy !== undefined) {
      exchange.settle(new NoAnswer(this.endedBy, false))
      return () => {}
    }
    if (this.isSuspended) this.#resume()
    const release = use && (isLasting ? this.idle.holdLasting() : this.idle.hold())
    let isInCall = false
    const finish = (): void => {
      if (isInCall) this.#calledAt = performance.now()
      if (isInCall) this.#calls--
      isInCall = isWaiting = false
      release?.()
    }
    const thenFinish =
      <Value>(take: (value: Value) => void) =>
      (value: Value) => {
        try {
          take(value)
        } finally {
          finish()
        }
      }
    const { settle, onCancelled } = exchange
    const tracked = {
      ...exchange,
      settle: thenFinish(settle),
      onCancelled: onCancelled && thenFinish(onCancelled),
    }
    let isWaiting = true
    if (use && use !== 'listing' && this.readyAt === undefined)
      void this.awaitsPerson().then(() => {
        const cause = `the server is still starting, and seems to wait for the user.${this.lastOutput()}\nTry again after that`
        if (isWaiting) this.peer.fail(exchange.id, new NoAnswer(cause, false))
      })
    const cancel = this.peer.request(tracked, (send) => {
      const go = (): void => {
        if (!isWaiting || this.endedBy !== undefined) return
        isWaiting = false
        if (use) this.uses.add(use)
        isInCall = isCall === true
        this.wasCalled ||= isInCall
        this.#calls += Number(isInCall)
        send()
      }
      const enqueue = (): void => (skipsQueue ? go() : this.queue.add(go))
      const checking = isCheck ? undefined : this.#session.checking
      if (!checking) enqueue()
      else
        void checking.then((refusal) =>
          refusal ? this.peer.fail(exchange.id, new SessionExpired(refusal.message)) : enqueue(),
        )
    })
    return (notification) => {
      isWaiting = false
      cancel(notification)
      finish()
    }
  }

  /** Makes a request of our own, which no client sees. It never rejects. */
  ask(
    method: string,
    params?: JsonObject,
    { skipsQueue = true, timeoutMs = 0, isCheck = false } = {},
  ): Promise<Outcome> {
    const id = this.peer.newId()
    if (isCheck) this.#checkId = id
    let cancel: Cancel
    const answered = new Promise<Outcome>((resolve) => {
      const settle = (answer: Envelope | NoAnswer): void => resolve(outcomeOf(answer))
      cancel = this.send(
        { id, method, bytes: toLine({ id, method, params }), isHarmless: true, settle },
        { skipsQueue, isCheck },
      )
    })
    if (timeoutMs === 0) return answered
    return finishesWithin(answered, timeoutMs).then((isAnswered) => {
      if (isAnswered) return answered
      cancel()
      return outcomeOf(new NoAnswer(`it did not answer ${method} in ${formatDuration(timeoutMs)}`, true))
    })
  }

  /** What it last printed, ready to follow an error message. */
  lastOutput(): string {
    return this.transport?.lastOutput?.() ?? ''
  }

  /** From now on, callers that have used it count as having lost their state. */
  abandonState(): void {
    this.life.stateLost ||= this.transport?.holdsState?.() ?? true
  }

  /** Fails what is still open, with the cause, and stops the server. */
  end(ending: Ending, cause = 'the server was stopped'): void {
    if (this.endedBy !== undefined) return
    this.endedBy = this.secrets.mask(cause)
    this.abandonState()
    // Pending timers would keep an ended session in memory.
    this.idle.hold()
    this.#abandon.abort()
    const stop = (): Promise<void> | undefined => this.transport?.stop()
    this.gone = this.#launched.then(stop, stop)
    this.lister.stop()
    this.host.onOver(ending)
    this.#noteEnd()
    this.#noteReady()
    this.peer.end(this.endedBy)
  }

  #attach(transport: Transport, timeoutMs: number): void {
    this.transport = transport
    transport.read({
      deliver: (line, within) => void (this.endedBy ?? this.peer.receive(line, within)),
      fail: (id, failure) => void this.#fail(id, failure),
      overhear: (text) => void (this.#calls > 0 && this.#overhear(text)),
      doubt: () => void (this.#hasSession && this.#session.check()),
    })
    void transport.ended.then((cause) => this.end('failed', cause))
    void finishesWithin(this.settled, timerMs(timeoutMs)).then((isInTime) => {
      if (!isInTime)
        this.end('failed', `it was not ready after ${formatDuration(timeoutMs)} (startupTimeoutMs)`)
    })
  }

  async #fail(id: unknown, given: NoAnswer): Promise<void> {
    const failure = this.#hasSession && id !== this.#checkId ? await this.#session.explain(given) : given
    this.retryAfterMs = failure.retryAfterMs ?? (failure.status === 429 ? 0 : undefined)
    if (failure instanceof SessionExpired) this.host.onExpired()
    this.peer.fail(id, failure)
  }

  /** A tool may ask for a sign-in too. */
  #overhear(text: Buffer): void {
    if (this.#promptTimer || !asksForPerson(text.toString('utf8', 0, 4096))) return
    this.#promptTimer = setTimeout(() => {
      this.#promptTimer = undefined
      if (this.#calls > 0) this.host.onOutput('seems to wait for the user', this.lastOutput())
    }, PROMPT_MS).unref()
  }

  #becomeIdle(): void {
    this.isSuspended = this.host.keepsSession() && this.transport?.suspend?.() === true
    if (this.isSuspended) this.host.onSuspended()
    else this.end('idle')
  }

  /** The session may have expired meanwhile, and we have heard of no change of its lists. */
  #resume(): void {
    this.isSuspended = false
    const release = this.idle.hold()
    void this.#session
      .check()
      .then((refusal) => (refusal || !this.lister.listing ? undefined : this.lister.readAll()))
      .finally(release)
  }

  #checkReady(): void {
    if (this.readyAt !== undefined || this.endedBy !== undefined || !this.#isOpen || !this.#hasAnswered)
      return
    this.readyAt = performance.now()
    this.host.onReady()
    this.#noteReady()
  }
}
