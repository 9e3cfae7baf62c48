import { messageOf } from '../support/errors.ts'
import type { JsonObject } from '../support/json.ts'
import { MAX_TIMER_MS, sleep } from '../support/time.ts'
import type { ServerChannel } from '../upstream/channel.ts'
import { IdleRule } from '../upstream/idle.ts'
import { brokenAnswerId, type Envelope, type Id, paramsOf, readEnvelopes, toLine } from '../wire/envelope.ts'
import { INTERNAL_ERROR } from '../wire/error-codes.ts'
import { Gate } from './gate.ts'
import { LastingWork } from './lasting-work.ts'
import { answerLine, BROKEN_ANSWER, errorOutcome, type Outcome, outcomeOf } from './outcome.ts'
import { Questions } from './questions.ts'

export interface RunEvents {
  toClient(line: Buffer): void
  /** A notification, or an answer to no request that is open here. */
  onUnclaimed(message: Envelope): void
  idleMs(): number
  /** The run takes nothing more. `gone` resolves when its processes have ended. */
  onOver(gone: Promise<void>, ending: Ending): void
}

/** The idle rule stopped it, somebody else did, or it failed. */
export type Ending = 'idle' | 'stopped' | 'failed'

/** The most that the client has asked of a process. */
export type Use = 'discovery' | 'reading' | 'tools'

interface Waiting {
  /** Takes the server's answer, or the error that stands in for it. */
  settle(answer: Envelope, isServers: boolean): void
  release?: () => void
  isSent?: boolean
  use?: Use
}

/** A server checks its roots on disk before it uses them, and does not say when it has. */
const ROOTS_SETTLE_MS = 60
const ROOTS_WAIT_MS = 1000
/** A server may announce what a call has changed just after its answer. */
const AFTER_CALL_MS = 100

/** Ids of our own requests, which no client would choose. */
const OWN_ID = `lazy-mcp-${Math.random().toString(36).slice(2)}-`

/** One process of the server, from launch to end. Each request that it takes is settled exactly once. */
export class Run {
  readonly idle = new IdleRule(
    () => this.events.idleMs(),
    () => this.end('idle'),
  )
  readonly work = new LastingWork(this.idle)
  readonly gate = new Gate()
  use: Use = 'discovery'
  isOver = false
  #noteEnd!: (cause: string) => void
  /** Resolves with the cause, and the server's last output. */
  readonly ended = new Promise<string>((resolve) => {
    this.#noteEnd = resolve
  })
  readonly #questions = new Questions()
  readonly #waiting = new Map<Id, Waiting>()
  readonly #abandon = new AbortController()
  #launched: Promise<unknown> = Promise.resolve()
  #server?: ServerChannel
  #hasReplayed = false
  #ownRequests = 0
  #calledAt = Number.NEGATIVE_INFINITY
  #failure?: Outcome

  constructor(private readonly events: RunEvents) {}

  /** `replay` may talk to the server before anything that is queued. */
  start(launch: (signal: AbortSignal) => Promise<ServerChannel>, replay: () => Promise<void>): void {
    this.#launched = launch(this.#abandon.signal).then((server) => {
      this.#server = server
      server.read((line) => this.#receive(line, server))
      void server.ended.then((cause) => this.end('failed', cause))
    })
    const replayed = this.#launched.then(replay).then(
      () => {
        this.#hasReplayed = true
      },
      (error: unknown) =>
        this.end('failed', `the server could not start: ${messageOf(error).replace(/\.$/, '')}`),
    )
    void this.gate.barUntil(replayed, MAX_TIMER_MS).finally(this.idle.hold())
  }

  get hasReplayed(): boolean {
    return this.#hasReplayed
  }

  get holdsState(): boolean {
    return this.#server?.holdsState?.() ?? true
  }

  /** Whether the server has a tool call, or has only just answered one. */
  get isAmidCall(): boolean {
    const isCall = ({ use, isSent }: Waiting): boolean => use === 'tools' && isSent === true
    return performance.now() - this.#calledAt < AFTER_CALL_MS || [...this.#waiting.values()].some(isCall)
  }

  /** Passes on a request of the client's, unchanged. */
  forward(request: Envelope, use: Use, settle: Waiting['settle']): void {
    const id = request.id as Id
    const waiting: Waiting = { settle, use, release: this.idle.hold() }
    this.#waiting.get(id)?.release?.()
    this.#waiting.set(id, waiting)
    this.gate.pass(() => {
      waiting.isSent = this.#waiting.get(id) === waiting
      if (!waiting.isSent) return
      if (use === 'tools' || this.use === 'discovery') this.use = use
      this.write(request.bytes)
    })
  }

  /** Lets the server stop although this request is open. */
  unhold(id: Id): void {
    this.#waiting.get(id)?.release?.()
  }

  /** Stops waiting for a request. Tells whether the server has it. */
  drop(id: Id): boolean {
    const waiting = this.#waiting.get(id)
    this.#waiting.delete(id)
    waiting?.release?.()
    return waiting?.isSent === true
  }

  /** Makes a request of our own, which the client never sees. It never rejects. */
  ask(method: string, params?: JsonObject, order: 'queued' | 'now' = 'queued'): Promise<Outcome> {
    return new Promise((resolve) => {
      if (this.#failure) return resolve(this.#failure)
      const id = OWN_ID + this.#ownRequests++
      this.#waiting.set(id, { settle: (answer) => resolve(outcomeOf(answer)) })
      const send = (): void => this.write(toLine({ id, method, params }))
      if (order === 'now') send()
      else this.gate.pass(send)
    })
  }

  /** The client's reply to a request of the server's. It is never queued, as the start may depend on it. */
  reply(answer: Envelope): void {
    const line = this.#questions.reply(answer)
    if (line) this.write(line)
  }

  write(line: Buffer): void {
    if (!this.isOver) this.#server?.send(line)
  }

  /** Fails what is still open, with the cause, and stops the process. */
  end(ending: Ending, cause = 'the server was stopped'): void {
    if (this.isOver) return
    this.isOver = true
    // Pending timers would keep an ended session in memory.
    this.idle.hold()
    this.work.releaseAll()
    this.#abandon.abort()
    const stop = (): Promise<void> | undefined => this.#server?.stop()
    this.events.onOver(this.#launched.then(stop, stop), ending)
    const explain = (fate: string): Outcome =>
      errorOutcome(INTERNAL_ERROR, `lazy-mcp: ${cause}. ${fate}${this.#server?.lastOutput() ?? ''}`)
    this.#noteEnd(cause + (this.#server?.lastOutput() ?? ''))
    this.#failure = explain('Nothing ran.')
    for (const [id, { isSent }] of this.#waiting) {
      const mayHaveRun = isSent && this.use !== 'discovery'
      this.#fail(id, mayHaveRun ? explain('The request may have run, and was not repeated.') : this.#failure)
    }
    for (const line of this.#questions.withdrawAll()) this.events.toClient(line)
  }

  #receive(line: Buffer, server: ServerChannel): void {
    if (this.isOver) return
    const { envelopes } = readEnvelopes(line)
    for (const message of envelopes) {
      try {
        this.#route(message)
      } catch {
        // A large message is not checked until a field of it is read, and a field may be of any type.
        server.noteStray(line)
      }
    }
    if (envelopes.length > 0) return
    server.noteStray(line)
    const id = brokenAnswerId(line)
    if (id !== undefined) this.#fail(id, BROKEN_ANSWER)
  }

  #route(message: Envelope): void {
    const { id, method } = message
    if (method === undefined) {
      if (!this.#settle(message, true)) this.events.onUnclaimed(message)
    } else if (id !== undefined) {
      this.events.toClient(this.#questions.ask(message, this.#awaitReply(method)))
    } else {
      if (method.startsWith('notifications/tasks')) this.work.noteTaskStatus(paramsOf(message))
      const cancellation = method === 'notifications/cancelled' ? this.#questions.cancel(message) : undefined
      if (cancellation) this.events.toClient(cancellation)
      else this.events.onUnclaimed(message)
    }
  }

  /** Returns what to call when the client has replied. */
  #awaitReply(method: string): (() => void) | undefined {
    if (method === 'ping') return undefined
    if (method !== 'roots/list' || this.use !== 'discovery') return this.idle.hold()
    // Connected directly, a server has its roots long before the first call, and may refuse a call without them.
    let replied!: () => void
    const reply = new Promise<void>((resolve) => {
      replied = resolve
    })
    void this.gate.barUntil(
      reply.then(() => sleep(ROOTS_SETTLE_MS)),
      ROOTS_WAIT_MS,
    )
    return replied
  }

  #fail(id: Id, outcome: Outcome): void {
    this.#settle({ id, bytes: answerLine(id, outcome) }, false)
  }

  #settle(answer: Envelope, isServers: boolean): boolean {
    const waiting = this.#waiting.get(answer.id as Id)
    if (!waiting) return false
    this.#waiting.delete(answer.id as Id)
    if (waiting.use === 'tools') this.#calledAt = performance.now()
    try {
      waiting.settle(answer, isServers)
    } finally {
      waiting.release?.()
    }
    return true
  }
}
