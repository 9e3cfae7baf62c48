import { isTooDeep, MAX_DEPTH } from '../support/json.ts'
import { finishesWithin } from '../support/time.ts'
import type { Life } from '../upstream/run.ts'
import { Batches } from '../wire/batches.ts'
import type { Conversation } from '../wire/conversation.ts'
import { type Envelope, fieldAt, type Id, paramsOf, peek, readEnvelopes } from '../wire/envelope.ts'
import { INTERNAL_ERROR, INVALID_PARAMS, INVALID_REQUEST } from '../wire/error-codes.ts'
import { MAX_MESSAGE_MIB } from '../wire/lines.ts'
import { LOG_LEVELS } from '../wire/mcp.ts'
import type { RelayHost } from './channel.ts'
import { Discovery } from './discovery.ts'
import { Listens } from './listens.ts'
import { LISTS } from './lists.ts'
import { answerLine, EMPTY, errorOutcome, NOT_FOUND, type Outcome } from './outcome.ts'
import type { Run } from './run.ts'
import { ClientSession } from './session.ts'
import type { View } from './view.ts'
import { Views } from './views.ts'
import { Waker } from './waker.ts'

/** Requests that are taken to leave no state behind. Any other may, as a tool call does. */
const READING = /^(?:prompts\/|resources\/|completion\/|tools\/list$|subscriptions\/listen$)/
const LISTEN = 'subscriptions/listen'
/** They mean nothing to a process that did not see what they refer to. */
const ABSORBED = ['notifications/roots/list_changed', 'notifications/progress']
/** How long requests that came just before the client's EOF still get to finish. */
const PARTING_MS = 2000
const TOO_DEEP = errorOutcome(
  INVALID_PARAMS,
  `lazy-mcp: the parameters nest too deeply (over ${MAX_DEPTH} levels).`,
)

/** A conversation, with the relay that does its work. */
export interface Relayed extends Conversation {
  readonly relay: Relay
}

/** One server, passed through message by message, that runs only while the client has real work for it. */
export class Relay implements Relayed {
  /** Lasts until `rest` takes a process away. A crash or a reload does not end it, as neither is our own choice. */
  life: Life = { stateLost: false }
  readonly relay = this
  readonly #batches = new Batches(
    (line) => this.#take(line),
    (line) => this.host.send(line),
  )
  readonly #session = new ClientSession()
  readonly #views: Views
  readonly #listens: Listens
  readonly #waker: Waker
  readonly #discovery: Discovery
  readonly #send = this.#batches.send
  /** The run that is being stopped. Requests wait for the next one, since it would cut them short. */
  #parting?: Run
  readonly #late = new Map<Id, Envelope>()
  #isClosed = false

  constructor(private readonly host: RelayHost) {
    const send = this.#send
    const session = this.#session
    this.#views = new Views(host)
    this.#listens = new Listens(send)
    this.#waker = new Waker({ ...host, send }, session, this.#views, this.#listens)
    this.#discovery = new Discovery({
      send,
      session,
      views: this.#views,
      listens: this.#listens,
      waker: this.#waker,
    })
  }

  /** The server's latest answer to a discovery request in the legacy session. */
  known(method: string): Outcome | undefined {
    return this.#session.handshake?.view.known[method]
  }

  /** Takes one line from the client. */
  receive(line: Buffer): void {
    this.#batches.receive(line)
  }

  /** Answers a message that was too large to take, given its two ends. */
  refuseOversized(head: Buffer, tail: Buffer): void {
    const message = `lazy-mcp: the message is over the limit of ${MAX_MESSAGE_MIB} MiB, and was not passed on.`
    const { id = null, isAnswer } = peek(head, tail)
    const bytes = answerLine(id, errorOutcome(INVALID_REQUEST, message))
    if (isAnswer) this.#waker.awake?.run.reply({ id, bytes })
    else this.#send(bytes)
  }

  /** Wakes the server and keeps it running until `release`. `ended` tells why it went before that. */
  engage(): { release(): void; ended: Promise<string> } {
    const { run } = this.#waker.wake()
    return { release: run.idle.hold(), ended: run.ended }
  }

  async close(): Promise<void> {
    this.#isClosed = true
    await this.rest()
    this.host.onClosed?.()
  }

  /** Rests because the launch or its account has changed, so that its lists must be read again. */
  renew(waitMs = PARTING_MS): Promise<void> {
    return this.#stop(waitMs, () => this.#views.doubt())
  }

  /** Stops the process once its requests are answered, or after `waitMs`. */
  rest(waitMs = PARTING_MS): Promise<void> {
    if (this.#waker.awake?.run.holdsState) {
      this.life.stateLost = true
      this.life = { stateLost: false }
    }
    return this.#stop(waitMs)
  }

  async #stop(waitMs: number, onStopped?: () => void): Promise<void> {
    const run = this.#waker.awake?.run
    this.#parting = run
    run?.work.releaseAll()
    for (const id of this.#listens.ids) run?.unhold(id)
    if (run) await finishesWithin(Promise.race([run.idle.drained(), run.ended]), waitMs)
    run?.end('stopped')
    onStopped?.()
    if (this.#parting === run) this.#parting = undefined
    const late = [...this.#late]
    this.#late.clear()
    for (const [id, request] of late) this.#takeRequest(request, id)
    await this.#waker.gone
  }

  #take(line: Buffer): boolean {
    const [message] = readEnvelopes(line).envelopes
    if (!message || (message.method === undefined && message.body?.method !== undefined)) return false
    if (message.method === undefined) this.#waker.awake?.run.reply(message)
    else if (message.id === undefined) this.#takeNotification(message)
    else this.#takeRequest(message, message.id)
    return true
  }

  #takeRequest(request: Envelope, id: Id): void {
    const { method } = request
    if (this.#isClosed)
      return void this.#answer(
        id,
        errorOutcome(INTERNAL_ERROR, 'lazy-mcp: the server was closed. Nothing ran.'),
      )
    if (this.#parting && method !== 'ping') return void this.#late.set(id, request)
    const params = paramsOf(request)
    // Finding `_meta` in a large request takes a pass over it, which a legacy client is spared.
    const _meta =
      request.body || this.#session.handshake ? params._meta : fieldAt(request, ['params', '_meta'])
    // We may have to write these out again. A tool's arguments only pass through.
    if (isTooDeep(method === 'tools/call' ? _meta : [params, _meta])) return void this.#answer(id, TOO_DEEP)
    const modern = this.#views.modern({ _meta })
    const view = modern ?? this.#session.handshake?.view
    const list = LISTS.find((candidate) => candidate.method === method)

    if (method === 'initialize') this.#discovery.initialize(request)
    else if (method === 'ping') this.#answer(id, modern ? NOT_FOUND : EMPTY)
    else if (method === 'logging/setLevel') this.#setLevel(request, id, modern !== undefined)
    else if (method === 'server/discover') this.#discovery.probe(request, modern ?? this.#views.bareProbe())
    else if (list && view && params.cursor == null) this.#discovery.list(request, list, view)
    else if (!(method === LISTEN && modern && this.#discovery.listen(request, modern)))
      this.#pass(request, id, modern)
  }

  /** Real work, which only the server can do. */
  #pass(request: Envelope, id: Id, modern?: View): void {
    const method = request.method as string
    const params = paramsOf(request)
    const { subscriptions } = this.#session
    const { run, surveyor } = this.#waker.wake()
    if (modern) surveyor.survey(modern)
    if (method === LISTEN) this.#listens.watch(request)
    run.forward(request, READING.test(method) ? 'reading' : 'tools', (answer, isServers) => {
      this.#send(answer.bytes)
      if (isServers) run.work.noteAnswer(request, answer)
      if (method === LISTEN) this.#listens.close(id)
      if (method === 'resources/subscribe' && answer.body?.result) subscriptions.set(params.uri, params)
      if (method === 'resources/unsubscribe') subscriptions.delete(params.uri)
    })
  }

  #setLevel(request: Envelope, id: Id, isModern: boolean): void {
    if (isModern) return void this.#answer(id, NOT_FOUND)
    const params = paramsOf(request)
    const isValid = LOG_LEVELS.includes(params.level)
    if (isValid) this.#session.logLevel = params
    const run = this.#waker.awake?.run
    if (run) run.forward(request, 'discovery', ({ bytes }) => this.#send(bytes))
    else
      this.#answer(
        id,
        isValid ? EMPTY : errorOutcome(INVALID_PARAMS, `lazy-mcp: the levels are ${LOG_LEVELS.join(', ')}.`),
      )
  }

  #takeNotification(notification: Envelope): void {
    const method = notification.method as string
    const run = this.#waker.awake?.run
    if (method === 'notifications/cancelled' && !this.#cancel(paramsOf(notification).requestId as Id)) return
    run?.gate.pass(() => run.write(notification.bytes))
    if (method === 'notifications/initialized') {
      this.#session.initialized = notification
      this.#discovery.surveyIfGreeted()
    } else if (!run && method !== 'notifications/cancelled' && !ABSORBED.includes(method)) {
      this.#session.holdBack(notification)
    }
  }

  /** Tells whether the server knows the request, and so must hear of this. */
  #cancel(id: Id): boolean {
    this.#late.delete(id)
    this.#discovery.cancel(id)
    const wasListen = this.#listens.close(id)
    return this.#waker.awake?.run.drop(id) === true || wasListen
  }

  #answer(id: Id, outcome: Outcome): void {
    this.#send(answerLine(id, outcome))
  }
}
