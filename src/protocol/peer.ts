// Our end of one JSON-RPC connection, in every mode. It matches what comes in with what went out, and decodes
// no more of a message than that takes, so a request and its answer can pass as the bytes that they are.
import { debuglog } from 'node:util'
import { brokenAnswerId, type Envelope, fieldAt, type Id, readEnvelopes, toLine } from './envelope.ts'
import { brokenAnswer, NoAnswer } from './failures.ts'
import { META } from './modern.ts'

/** One request of ours, or of a client's, until it is settled or cancelled. */
export interface Exchange {
  id: Id
  bytes: Buffer
  /** Called once, unless the request is cancelled first. */
  settle(answer: Envelope | NoAnswer): void
  /** Takes the notifications that name this request. Without it, they count as general ones. */
  relate?(notification: Envelope): void
  /** Only a listen may be cancelled by the server. */
  onCancelled?(notification: Envelope): void
  /** Whether log messages are related to it, while no other open request wants them. */
  wantsLogs?: boolean
  /** Whether it changes nothing, and so never counts as having run. */
  isHarmless?: boolean
  /** What the sender knows it by, for a question that comes with it. */
  cause?: unknown
}

/** A request from the other end. */
export interface Question {
  request: Envelope
  /** Sends an answer that has the request's id. Does nothing once the question is over. */
  reply(line: Buffer): void
  onWithdrawn?(notification?: Envelope): void
}

export interface PeerEvents {
  write(line: Buffer): void
  onQuestion(question: Question): void
  /** A notification that belongs to no request, or an answer under an id that was never ours. */
  onGeneral(message: Envelope): void
  onAnswer?(): void
  onStray?(line: Buffer): void
}

/** Stops waiting, and tells the other end if it has the request: with `notification`, or in our own words. */
export type Cancel = (notification?: Buffer) => void

/** Far from the ids that clients count from 0, and within 32 bits, since some servers take nothing else. */
const FIRST_ID = 1_000_000_000
/** How long a cancelled request is taken to go on writing log messages. */
const LATE_LOGS_MS = 60_000
const MAX_TASKS = 1000

const trace = debuglog('lazy-mcp')

export class Peer {
  readonly #open = new Map<unknown, Exchange>()
  readonly #sent = new Set<Exchange>()
  readonly #questions = new Map<unknown, Question>()
  /** The latest requests that became legacy tasks, whose progress and status outlast the answer. */
  #tasks: { exchange: Exchange; taskId: string }[] = []
  #nextId = FIRST_ID
  #logsUnclearUntil = 0

  /** `name` is for the trace. */
  constructor(
    private readonly name: string,
    private readonly events: PeerEvents,
  ) {}

  newId(): number {
    while (this.#open.has(this.#nextId)) this.#nextId++
    return this.#nextId++
  }

  isOurs(id: unknown): boolean {
    return Number(id) >= FIRST_ID && Number(id) < this.#nextId
  }

  causeOf(id: unknown): unknown {
    return this.#open.get(id)?.cause
  }

  /** `when` decides the moment at which the request goes out. */
  request(exchange: Exchange, when: (send: () => void) => void = (send) => send()): Cancel {
    const { id } = exchange
    this.#open.set(id, exchange)
    when(() => {
      if (this.#open.get(id) !== exchange) return
      this.#sent.add(exchange)
      this.write(exchange.bytes)
    })
    return (notification) => {
      const wasSent = this.#sent.has(exchange)
      if (!this.#close(exchange) || !wasSent) return
      if (exchange.wantsLogs) this.#logsUnclearUntil = performance.now() + LATE_LOGS_MS
      this.write(notification ?? toLine({ method: 'notifications/cancelled', params: { requestId: id } }))
    }
  }

  write(line: Buffer): void {
    if (trace.enabled) for (const message of readEnvelopes(line).envelopes) this.#trace('<-', message)
    this.events.write(line)
  }

  receive(line: Buffer): void {
    const { envelopes } = readEnvelopes(line)
    for (const message of envelopes) {
      try {
        if (trace.enabled) this.#trace('->', message)
        this.#route(message)
      } catch {
        // A large message is not checked until a field of it is read, and a field may be of any type.
        this.events.onStray?.(line)
      }
    }
    if (envelopes.length > 0) return
    this.events.onStray?.(line)
    this.fail(brokenAnswerId(line), brokenAnswer())
  }

  fail(id: unknown, failure: NoAnswer): void {
    const exchange = this.#open.get(id)
    if (exchange && this.#close(exchange)) exchange.settle(failure)
  }

  /** The connection is over: each request fails, and each question is withdrawn. */
  end(cause: string): void {
    for (const exchange of [...this.#open.values()])
      this.fail(exchange.id, new NoAnswer(cause, this.#sent.has(exchange) && !exchange.isHarmless))
    for (const id of this.#questions.keys()) this.#withdraw(id)
  }

  #route(message: Envelope): void {
    const { id, method } = message
    if (method === undefined) this.#settle(message)
    else if (id !== undefined) this.#ask(message)
    else if (method === 'notifications/cancelled') {
      const requestId = fieldAt(message, ['params', 'requestId'])
      const listen = this.#withdraw(requestId, message) ? undefined : this.#open.get(requestId)
      if (listen?.onCancelled && this.#close(listen)) listen.onCancelled(message)
    } else {
      const exchange = this.#subjectOf(message)
      if (exchange?.relate) exchange.relate(message)
      else this.events.onGeneral(message)
    }
  }

  #settle(answer: Envelope): void {
    const { id } = answer
    // Some servers send a number back as a string.
    const exchange = this.#open.get(id) ?? (this.isOurs(id) ? this.#open.get(Number(id)) : undefined)
    if (!exchange) return void (this.isOurs(id) || this.events.onGeneral(answer))
    this.#close(exchange)
    const taskId = exchange.relate && answer.body && fieldAt(answer, ['result', 'task', 'taskId'])
    if (typeof taskId === 'string') this.#tasks = [{ exchange, taskId }, ...this.#tasks].slice(0, MAX_TASKS)
    this.events.onAnswer?.()
    exchange.settle(answer)
  }

  /** Where we chose the id, it is also the progress token. */
  #subjectOf(notification: Envelope): Exchange | undefined {
    const param = (...path: string[]): unknown => fieldAt(notification, ['params', ...path])
    switch (notification.method) {
      case 'notifications/progress': {
        const token = param('progressToken')
        return this.#open.get(token) ?? this.#tasks.find(({ exchange }) => exchange.id === token)?.exchange
      }
      case 'notifications/tasks/status':
        return this.#tasks.find(({ taskId }) => taskId === param('taskId'))?.exchange
      case 'notifications/message': {
        const [exchange, another] = [...this.#open.values()].filter(({ wantsLogs }) => wantsLogs)
        return another || performance.now() < this.#logsUnclearUntil ? undefined : exchange
      }
      default:
        return this.#open.get(param('_meta', META.subscription))
    }
  }

  #ask(request: Envelope): void {
    const question: Question = {
      request,
      reply: (line) => {
        if (this.#questions.get(request.id) === question && this.#questions.delete(request.id))
          this.write(line)
      },
    }
    this.#questions.set(request.id, question)
    this.events.onQuestion(question)
  }

  #withdraw(id: unknown, notification?: Envelope): boolean {
    const question = this.#questions.get(id)
    this.#questions.delete(id)
    question?.onWithdrawn?.(notification)
    return question !== undefined
  }

  #close(exchange: Exchange): boolean {
    this.#sent.delete(exchange)
    return this.#open.get(exchange.id) === exchange && this.#open.delete(exchange.id)
  }

  /** Never the content, which may hold secrets. */
  #trace(arrow: string, { id, method, bytes, body }: Envelope): void {
    const what = method?.slice(0, 100) ?? (body?.error ? 'error' : 'result')
    trace('%s %s %s%s, %d bytes', this.name, arrow, what, id === undefined ? '' : ` #${id}`, bytes.length)
  }
}
