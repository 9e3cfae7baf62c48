import { Batches } from '../protocol/batches.ts'
import type { Send } from '../protocol/conversation.ts'
import {
  type Envelope,
  envelopeOf,
  type Id,
  paramsOf,
  peek,
  readEnvelopes,
  toLine,
} from '../protocol/envelope.ts'
import { INTERNAL_ERROR, INVALID_PARAMS, INVALID_REQUEST } from '../protocol/error-codes.ts'
import { SessionExpired } from '../protocol/failures.ts'
import { MAX_MESSAGE_MIB } from '../protocol/lines.ts'
import { LISTS } from '../protocol/lists.ts'
import { CHANNEL, changeMethod, LOG_LEVELS } from '../protocol/mcp.ts'
import { LISTEN } from '../protocol/modern.ts'
import { EMPTY, errorOutcome, NOT_FOUND, type Outcome } from '../protocol/outcome.ts'
import { isTooDeep, MAX_DEPTH } from '../support/json.ts'
import { call } from '../upstream/call.ts'
import type { CallerState } from '../upstream/lost-state.ts'
import type { Listener, Upstream } from '../upstream/upstream.ts'
import { ClientSession } from './client-session.ts'
import { Discovery } from './discovery.ts'
import { filteredAs, isHiddenUpdate, refusalOf } from './filter.ts'
import { Forwarder } from './forward.ts'
import { Listens } from './listens.ts'
import { OpenRequest } from './open-request.ts'

export interface ProxyOptions {
  /** Delivers one line to the client. */
  send: Send
  /** Absent for a request whose client cannot be told apart from others. */
  state?: CallerState
  /** Whether this client gives its model a result's structure and none of its text. */
  hidesText(clientInfo: unknown): boolean
}

/** They mean nothing to a process that did not see what they refer to. */
const ABSORBED = ['notifications/roots/list_changed', 'notifications/progress']
const TOO_DEEP = errorOutcome(
  INVALID_PARAMS,
  `lazy-mcp: the parameters nest too deeply (over ${MAX_DEPTH} levels).`,
)

/** One server under its own names, for one client: it answers from the catalog, or forwards the bytes. */
export class McpProxy {
  readonly #batches = new Batches(
    (line) => this.#take(line),
    (line) => this.options.send(line),
  )
  readonly #send = this.#batches.send
  readonly #open = new Map<Id, OpenRequest>()
  readonly #listens = new Listens(this.#send)
  /** Absent when the server is shared, and the handshake is ours. */
  readonly #session?: ClientSession
  readonly #discovery: Discovery
  readonly #forwarder: Forwarder
  readonly #listener: Listener = {
    onListChanged: (listing, kind) => {
      if (listing.era === 'modern') this.#listens.announce(kind)
      else this.#send(toLine({ method: changeMethod(kind) }))
    },
    // What names no request of a shared server goes to nobody, rather than to the wrong one. A channel's is for all.
    onGeneral: (message) =>
      (this.#session || message.method === `notifications/${CHANNEL}`) && this.#notify(message),
  }
  #isClosed = false

  constructor(
    private readonly upstream: Upstream,
    private readonly options: ProxyOptions,
  ) {
    this.#session = upstream.policy instanceof ClientSession ? upstream.policy : undefined
    if (this.#session) this.#session.send = this.#send
    this.#forwarder = new Forwarder(upstream, { ...options, send: this.#send })
    this.#discovery = new Discovery(upstream, this.#forwarder, this.#listens, this.#session)
    upstream.listeners.add(this.#listener)
  }

  /** Takes one line from the client. */
  receive(line: Buffer): void {
    this.#batches.receive(line)
  }

  /** Answers a message that was too large to take, given its two ends. */
  refuseOversized(head: Buffer, tail: Buffer): void {
    const message = `lazy-mcp: the message is over the limit of ${MAX_MESSAGE_MIB} MiB, and was not passed on.`
    const { id = null, isAnswer } = peek(head, tail)
    const refusal = envelopeOf({ id, error: { code: INVALID_REQUEST, message } })
    if (isAnswer) this.#session?.reply(refusal)
    else this.#send(refusal.bytes)
  }

  /** The client has left. A server of its own may still finish its requests, and a shared one is told not to. */
  close(): void {
    this.#isClosed = true
    this.upstream.listeners.delete(this.#listener)
    if (this.#session) return
    for (const request of this.#open.values()) request.cancel()
    this.upstream.subscriptions.removeAll(this.#notify)
  }

  readonly #notify = (message: Envelope): void => {
    if (!isHiddenUpdate(message, this.upstream.config)) this.#send(message.bytes)
    this.#forwarder.see(message)
  }

  #take(line: Buffer): boolean {
    const [message] = readEnvelopes(line).envelopes
    if (!message || (message.method === undefined && message.body.method !== undefined)) return false
    const { id, method } = message
    if (method === undefined) this.#session?.reply(message)
    else if (id === undefined) this.#takeNotification(message)
    else {
      const request: OpenRequest = new OpenRequest(
        message,
        this.#send,
        () => this.#open.get(id) === request && this.#open.delete(id),
      )
      this.#open.set(id, request)
      this.#takeRequest(request).catch((error: unknown) => request.fail(error))
    }
    return true
  }

  async #takeRequest(request: OpenRequest): Promise<void> {
    const { message } = request
    const { method } = message
    if (this.#isClosed)
      return request.answer(errorOutcome(INTERNAL_ERROR, 'lazy-mcp: the server was closed. Nothing ran.'))
    const params = paramsOf(message)
    const { listings } = this.upstream
    this.upstream.followSignIn()
    const meta = params._meta
    // We may have to write these out again. A tool's arguments only pass through.
    if (isTooDeep(method === 'tools/call' ? meta : [params, meta])) return request.answer(TOO_DEEP)
    const modern = listings.modern(meta)
    const listing = modern ?? this.#discovery.listing
    const list = LISTS.find((candidate) => candidate.method === method)

    if (method === 'initialize') return this.#discovery.initialize(request)
    if (method === 'ping') return request.answer(modern ? NOT_FOUND : EMPTY)
    if (method === 'logging/setLevel') return modern ? request.answer(NOT_FOUND) : this.#setLevel(request)
    if (method === 'server/discover') return this.#discovery.probe(request, modern ?? listings.bareProbe())
    if (list && listing && params.cursor == null) return this.#discovery.list(request, list, listing)
    if (
      method === LISTEN &&
      modern &&
      Listens.isForListsOnly(message) &&
      !modern.current[modern.greeting]?.error
    )
      return this.#discovery.listen(request, modern)
    // It would list the other clients' tasks.
    if (method === 'tasks/list' && !this.#session) return request.answer(NOT_FOUND)
    if (!modern && typeof params.uri === 'string' && /^resources\/(?:un)?subscribe$/.test(method as string))
      return request.answer(await this.#subscribe(request, params.uri))
    return this.#forwarder.pass(request, listing)
  }

  async #subscribe(request: OpenRequest, uri: string): Promise<Outcome> {
    const { upstream } = this
    if (request.message.method === 'resources/unsubscribe')
      return upstream.subscriptions.remove(uri, this.#notify)
    const result = await call(
      upstream,
      { name: () => filteredAs(request.message) },
      async (_notes, _onSent, isLastTry) => {
        request.run = upstream.wake()
        request.run.uses.add('proxied read')
        const outcome = await upstream.subscriptions.add(request.run, uri, this.#notify)
        if (outcome.failure instanceof SessionExpired && !isLastTry) throw outcome.failure
        return outcome
      },
    )
    return result.refusal ? refusalOf(request.message) : result.answer
  }

  async #setLevel(request: OpenRequest): Promise<void> {
    const params = paramsOf(request.message)
    const isValid = LOG_LEVELS.includes(params.level)
    if (isValid && this.#session) this.#session.logLevel = params
    const run = this.#session && this.upstream.run
    if (run) return request.answer(await this.#forwarder.relay(request, run))
    request.answer(
      isValid ? EMPTY : errorOutcome(INVALID_PARAMS, `lazy-mcp: the levels are ${LOG_LEVELS.join(', ')}.`),
    )
  }

  #takeNotification(notification: Envelope): void {
    const method = notification.method as string
    if (method === 'notifications/cancelled')
      return void this.#open.get(paramsOf(notification).requestId as Id)?.cancel(notification.bytes)
    const session = this.#session
    if (!session) return void (method === 'notifications/initialized' && this.#discovery.keepIfSpeaksFirst())
    const { run } = this.upstream
    run?.queue.add(() => run.peer.write(notification.bytes))
    if (method === 'notifications/initialized') {
      session.initialized = notification
      if (run) this.#discovery.surveyIfGreeted(run)
      this.#discovery.keepIfSpeaksFirst()
    } else if (!run && !ABSORBED.includes(method)) session.holdBack(notification)
  }
}
