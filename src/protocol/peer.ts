// Our end of one JSON-RPC connection, in every mode. It matches what comes in with what went out. A request, and an
// answer that needs no repair, pass as the bytes that they are.
import { debuglog } from 'node:util'
import { asText } from '../support/json.ts'
import { type Envelope, fieldAt, type Id, readEnvelopes, toLine } from './envelope.ts'
import { NoAnswer } from './failures.ts'
import { LISTEN, META } from './modern.ts'
import { repairAnswer, repairRequest } from './repair.ts'
import { isMcpResult } from './repair-result.ts'
import { StrayOutput } from './stray-output.ts'
import { UnclaimedAnswers } from './unclaimed.ts'

/** One request of ours, or of a client's, until it is settled or cancelled. */
export interface Exchange {
  id: Id
  method: string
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
  /** That of the request which it came with, where the transport tells. Null if that request is over. */
  cause?: unknown
  /** Sends an answer that has the request's id. Does nothing once the question is over. */
  reply(line: Buffer): void
  onWithdrawn?(notification?: Envelope): void
}

export interface PeerEvents {
  write(line: Buffer): void
  onQuestion(question: Question): void
  /** A notification that belongs to no request. */
  onGeneral(message: Envelope): void
  /** A request is over, with this answer if any. */
  onOver?(id: Id, answer?: Envelope): void
  /** Takes a line that is no message, or answers no request. */
  onStray?(line: Buffer): void
  /** The start of what the other end sent, fit for an error message. */
  show?(bytes: Buffer): string
}

/** Stops waiting, and tells the other end if it has the request: with `notification`, or in our own words. */
export type Cancel = (notification?: Buffer) => void

/** Far from the ids that clients count from 0, and within 32 bits, since some servers take nothing else. */
const FIRST_ID = 1_000_000_000
/** How long a cancelled request is taken to go on writing log messages. */
const LATE_LOGS_MS = 60_000
const MAX_TASKS = 1000
const MAX_REMEMBERED_IDS = 1000

const trace = debuglog('lazy-mcp')

export class Peer {
  readonly #open = new Map<unknown, Exchange>()
  /** Each with the number of notifications and replies that went before it. */
  readonly #sent = new Map<Exchange, number>()
  /** The latest ids of a client's requests that are over, for which an answer may still come late or twice. */
  readonly #past = new Set<unknown>()
  readonly #stray = new StrayOutput({
    onMessage: (message) => this.#takeSalvaged(message),
    onUnusable: (bytes, id) =>
      this.#unclaimed.add({ bytes, candidates: this.#candidates(this.#find(id)?.id) }),
    isOpen: (id) => this.#find(id) !== undefined,
    isOurs: (id) => this.isOurs(id),
  })
  readonly #unclaimed = new UnclaimedAnswers<Exchange>((exchange, bytes, answer) =>
    answer
      ? this.#settle(exchange, answer)
      : this.#refuse(exchange, bytes, 'was not valid JSON-RPC, or named no request'),
  )
  /** The ids of the other end's latest requests, which it may also have logged. */
  readonly #asked = new Set<unknown>()
  readonly #questions = new Map<unknown, Question>()
  /** The latest requests that became legacy tasks, whose progress and status outlast the answer. */
  #tasks: { exchange: Exchange; taskId: string }[] = []
  #nextId = FIRST_ID
  #logsUnclearUntil = 0
  /** How many notifications and replies were sent, and how many of them the other end is known to be past. */
  readonly #told = { sent: 0, read: 0 }
  /** Whether a request was given up, whose answer may yet come. */
  #hasAbandoned = false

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

  /** `when` decides the moment at which the request goes out. */
  request(exchange: Exchange, when: (send: () => void) => void = (send) => send()): Cancel {
    const { id } = exchange
    this.#open.set(id, exchange)
    when(() => {
      if (this.#open.get(id) !== exchange) return
      this.#sent.set(exchange, this.#told.sent)
      this.#write(exchange.bytes)
    })
    return (notification) => {
      const wasSent = this.#sent.has(exchange)
      if (!this.#close(exchange) || !wasSent) return
      if (exchange.wantsLogs) this.#logsUnclearUntil = performance.now() + LATE_LOGS_MS
      this.write(notification ?? toLine({ method: 'notifications/cancelled', params: { requestId: id } }))
    }
  }

  /** Sends a notification or a reply. */
  write(line: Buffer): void {
    this.#told.sent++
    this.#write(line)
  }

  /** `within` is the id of the request on whose own stream the line came. */
  receive(line: Buffer, within?: unknown): void {
    const { envelopes } = readEnvelopes(line)
    for (const message of envelopes) this.#route(message, within)
    if (envelopes.length > 0) return
    this.events.onStray?.(line)
    this.#stray.add(line)
  }

  /** No more will come for this request. */
  fail(id: unknown, failure: NoAnswer): void {
    const exchange = this.#open.get(id)
    if (!exchange) return
    this.#stray.flush()
    this.#unclaimed.hurry(exchange)
    if (this.#close(exchange)) exchange.settle(failure)
  }

  /** The connection is over: each request fails, and each question is withdrawn. */
  end(cause: string): void {
    this.#stray.flush()
    for (const exchange of [...this.#open.values()]) {
      const mayHaveRun = this.#sent.has(exchange) && !exchange.isHarmless
      if (this.#close(exchange)) exchange.settle(new NoAnswer(cause, mayHaveRun))
    }
    for (const id of this.#questions.keys()) this.#withdraw(id)
  }

  #write(line: Buffer): void {
    if (trace.enabled) for (const message of readEnvelopes(line).envelopes) this.#trace('<-', message)
    this.events.write(line)
  }

  #route(message: Envelope, within?: unknown): void {
    try {
      if (trace.enabled) this.#trace('->', message)
      // Servers that have one type for all messages leave the method of an answer empty.
      if (message.method) this.#takeRequest(repairRequest(message), within)
      else this.#takeAnswer(message, within)
    } catch {
      // A field may be of any type.
      this.events.onStray?.(message.bytes)
    }
  }

  #takeRequest(message: Envelope, within: unknown): void {
    if (message.id !== undefined) this.#ask(message, within)
    else if (message.method === 'notifications/cancelled') {
      const requestId = fieldAt(message, ['params', 'requestId'])
      const listen = this.#withdraw(requestId, message) ? undefined : this.#open.get(requestId)
      if (listen?.onCancelled && this.#close(listen)) listen.onCancelled(message)
    } else {
      const exchange = this.#subjectOf(message)
      if (exchange?.relate) exchange.relate(message)
      else this.events.onGeneral(message)
    }
  }

  #takeAnswer(answer: Envelope, within: unknown): void {
    const { id, bytes, body } = answer
    const exchange = this.#find(id)
    if (exchange) return void this.#settle(exchange, answer)
    if (this.#isPast(id)) return
    this.events.onStray?.(bytes)
    const hasResult = isMcpResult(body.result)
    const candidates = this.#candidates(within)
    // On a request's own stream, an empty result under an id that is no number is a heartbeat.
    if (hasResult || (within !== undefined && (body.error || typeof id === 'number'))) {
      const isUsable = hasResult && id == null && (within !== undefined || !this.#hasAbandoned)
      return void this.#unclaimed.add({ bytes, answer: isUsable ? answer : undefined, candidates })
    }
    // Many servers answer a notification, with an empty result or an error. No call is given up for that.
    const isNoise = !body.error || /notif|initialized/i.test(asText(body.error))
    if (isNoise) return
    if (this.#told.read === this.#told.sent) this.#unclaimed.add({ bytes, candidates })
    else if (candidates.every(({ isHarmless }) => isHarmless))
      this.#unclaimed.add({ bytes, candidates }, true)
  }

  #takeSalvaged(message: Envelope): void {
    if (!(message.method && this.#asked.has(message.id))) this.#route(message)
  }

  #candidates(id: unknown): Exchange[] {
    return [...this.#sent.keys()].filter((other) =>
      id === undefined ? other.method !== LISTEN : other.id === id,
    )
  }

  /** Some servers send a number back as a string, or a string as a number. */
  #find(id: unknown): Exchange | undefined {
    if (id == null) return undefined
    return this.#open.get(id) ?? (this.#past.has(id) ? undefined : this.#open.get(otherSpelling(id)))
  }

  #isPast(id: unknown): boolean {
    return id != null && (this.isOurs(id) || this.#past.has(id) || this.#past.has(otherSpelling(id)))
  }

  #settle(exchange: Exchange, raw: Envelope): void {
    const answer = repairAnswer(raw, exchange.id, exchange.method)
    if (!answer) return void this.#refuse(exchange, raw.bytes, 'held neither a result nor an error')
    this.#told.read = Math.max(this.#told.read, this.#sent.get(exchange) ?? 0)
    if (!this.#close(exchange, answer)) return
    const taskId = exchange.relate && fieldAt(answer, ['result', 'task', 'taskId'])
    if (typeof taskId === 'string') this.#tasks = [{ exchange, taskId }, ...this.#tasks].slice(0, MAX_TASKS)
    exchange.settle(answer)
  }

  #refuse(exchange: Exchange, bytes: Buffer, fault: string): void {
    const failure = new NoAnswer(`its answer ${fault} (${this.events.show?.(bytes)})`, true)
    if (this.#close(exchange)) exchange.settle(failure)
  }

  /** Where we chose the id, it is also the progress token. */
  #subjectOf(notification: Envelope): Exchange | undefined {
    const param = (...path: string[]): unknown => fieldAt(notification, ['params', ...path])
    switch (notification.method) {
      case 'notifications/progress': {
        const token = param('progressToken')
        return this.#find(token) ?? this.#tasks.find(({ exchange }) => exchange.id === token)?.exchange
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

  #ask(request: Envelope, within: unknown): void {
    remember(this.#asked, request.id)
    const question: Question = {
      request,
      cause: within === undefined ? undefined : (this.#open.get(within)?.cause ?? null),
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

  #close(exchange: Exchange, answer?: Envelope): boolean {
    const { id } = exchange
    const wasSent = this.#sent.delete(exchange)
    if (this.#open.get(id) !== exchange) return false
    this.#open.delete(id)
    this.#unclaimed.remove(exchange)
    this.#hasAbandoned ||= wasSent && !answer
    if (!this.isOurs(id)) remember(this.#past, id)
    this.events.onOver?.(id, answer)
    return true
  }

  /** Never the content, which may hold secrets. */
  #trace(arrow: string, { id, method, bytes, body }: Envelope): void {
    const what = method?.slice(0, 100) ?? (body.error ? 'error' : 'result')
    trace('%s %s %s%s, %d bytes', this.name, arrow, what, id === undefined ? '' : ` #${id}`, bytes.length)
  }
}

function otherSpelling(id: unknown): unknown {
  return typeof id === 'string' ? Number(id || Number.NaN) : asText(id)
}

function remember(ids: Set<unknown>, id: unknown): void {
  if (ids.add(id).size > MAX_REMEMBERED_IDS) ids.delete(ids.values().next().value)
}
