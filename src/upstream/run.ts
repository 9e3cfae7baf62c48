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
import { SendQueue } from './send-queue.ts'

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
  onReady(): void
  onExpired(): void
  onOver(ending: Ending): void
}

interface SendOptions {
  /** With this, the server keeps running until the request is settled or cancelled. */
  use?: Use
  isCall?: boolean
  /** For a request that never ends by itself, and that a stop does not wait for. */
  isLasting?: boolean
  skipsQueue?: boolean
}

/** A server may announce what a call has changed just after its answer. */
const AFTER_CALL_MS = 100

/** One process or remote session of a server, from launch to end. Each request is settled exactly once. */
export class Run {
  readonly idle = new IdleRule(
    () => this.host.idleMs(),
    () => this.end('idle'),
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
  readonly #abandon = new AbortController()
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
      onAnswer: () => {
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

  send(exchange: Exchange, { use, isCall, isLasting, skipsQueue }: SendOptions): Cancel {
    if (this.endedBy !== undefined) {
      exchange.settle(new NoAnswer(this.endedBy, false))
      return () => {}
    }
    const release = use && (isLasting ? this.idle.holdLasting() : this.idle.hold())
    let isInCall = false
    const finish = (): void => {
      if (isInCall) this.#calledAt = performance.now()
      if (isInCall) this.#calls--
      isInCall = false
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
    let isCancelled = false
    const cancel = this.peer.request(tracked, (send) => {
      const go = (): void => {
        if (isCancelled || this.endedBy !== undefined) return
        if (use) this.uses.add(use)
        isInCall = isCall === true
        this.wasCalled ||= isInCall
        this.#calls += Number(isInCall)
        send()
      }
      if (skipsQueue) go()
      else this.queue.add(go)
    })
    return (notification) => {
      isCancelled = true
      cancel(notification)
      finish()
    }
  }

  /** Makes a request of our own, which no client sees. It never rejects. */
  ask(method: string, params?: JsonObject, { skipsQueue = true, timeoutMs = 0 } = {}): Promise<Outcome> {
    const id = this.peer.newId()
    let cancel: Cancel
    const answered = new Promise<Outcome>((resolve) => {
      const settle = (answer: Envelope | NoAnswer): void => resolve(outcomeOf(answer))
      cancel = this.send(
        { id, bytes: toLine({ id, method, params }), isHarmless: true, settle },
        { skipsQueue },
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
    transport.read(
      (line) => void (this.endedBy ?? this.peer.receive(line)),
      (id, failure) => {
        if (failure instanceof SessionExpired) this.host.onExpired()
        this.peer.fail(id, failure)
      },
    )
    void transport.ended.then((cause) => this.end('failed', cause))
    void finishesWithin(this.settled, timerMs(timeoutMs)).then((isInTime) => {
      if (!isInTime)
        this.end('failed', `it was not ready after ${formatDuration(timeoutMs)} (startupTimeoutMs)`)
    })
  }

  #checkReady(): void {
    if (this.readyAt !== undefined || this.endedBy !== undefined || !this.#isOpen || !this.#hasAnswered)
      return
    this.readyAt = performance.now()
    this.host.onReady()
    this.#noteReady()
  }
}
