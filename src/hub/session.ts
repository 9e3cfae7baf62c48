import { randomUUID } from 'node:crypto'
import { joinAnswers } from '../protocol/batches.ts'
import type { Conversation, OpenConversation } from '../protocol/conversation.ts'
import { type Envelope, fieldAt, type Id, readEnvelopes, withField } from '../protocol/envelope.ts'
import { INTERNAL_ERROR, INVALID_REQUEST, UNSUPPORTED_VERSION } from '../protocol/error-codes.ts'
import { answerLine, errorOutcome } from '../protocol/outcome.ts'
import { HttpRefusal } from '../serve/http/messages.ts'
import { asText } from '../support/json.ts'
import { IdleTimer } from './idle-timer.ts'
import { isRequest } from './post.ts'
import type { Reply } from './reply.ts'

/** What is kept for a client that has no stream open. */
const MAX_BACKLOG = 100

interface Exchange {
  reply: Reply
  open: Set<Id>
  /** The answers so far, for a batch. */
  answers?: Buffer[]
}

/** One legacy client's session. It sends each message of its conversation down the right HTTP response. */
export class Session {
  readonly id = randomUUID()
  /** Counts its open requests and streams. */
  readonly idleTimer: IdleTimer
  /** The revision that the server chose. */
  revision?: unknown
  readonly #conversation: Conversation
  readonly #exchanges = new Map<Id, Exchange>()
  readonly #progress = new Map<unknown, Id>()
  #backlog: Buffer[] = []
  #stream?: Reply
  #greeting?: { id: Id; onRefused(): void }

  constructor(open: OpenConversation, restAfterMs: number) {
    this.idleTimer = new IdleTimer(restAfterMs, () => void this.#conversation.rest())
    this.#conversation = open((line) => {
      for (const message of readEnvelopes(line).envelopes) this.#route(message)
    })
  }

  /** A session exists only if its `initialize` succeeds. */
  initialize(request: Envelope, reply: Reply, onRefused: () => void): void {
    this.#greeting = { id: request.id as Id, onRefused }
    reply.headers['mcp-session-id'] = this.id
    this.post([request], false, reply)
  }

  post(messages: Envelope[], isBatch: boolean, reply: Reply): void {
    const requests = messages.filter(isRequest)
    const exchange: Exchange = {
      reply,
      open: new Set(requests.map(({ id }) => id as Id)),
      answers: isBatch ? [] : undefined,
    }
    if (exchange.open.size < requests.length || requests.some(({ id }) => this.#exchanges.has(id as Id))) {
      throw new HttpRefusal(400, 'A request with this id is still open.', { code: INVALID_REQUEST })
    }
    this.#countConnection(reply)
    for (const request of requests) {
      this.#exchanges.set(request.id as Id, exchange)
      const token = fieldAt(request, ['params', '_meta', 'progressToken'])
      if (token !== undefined) this.#progress.set(token, request.id as Id)
    }
    if (requests.length === 0) reply.accept()
    for (const message of messages) {
      this.#conversation.receive(message.bytes, message.method)
      if (message.method === 'notifications/cancelled')
        this.#settle(fieldAt(message, ['params', 'requestId']) as Id)
    }
  }

  /** The stream for messages that belong to no request. A new one replaces the old. */
  listen(reply: Reply): void {
    this.#stream?.end()
    this.#stream = reply
    this.#countConnection(reply)
    reply.openStream()
    for (const line of this.#backlog.splice(0)) reply.event(line)
  }

  close(): Promise<void> {
    this.idleTimer.end()
    const ended = errorOutcome(INTERNAL_ERROR, 'lazy-mcp: the session has ended. The request may have run.')
    for (const id of this.#exchanges.keys()) this.#settle(id, answerLine(id, ended))
    this.#stream?.end()
    return this.#conversation.close()
  }

  #route(message: Envelope): void {
    const { id, method, bytes } = message
    if (method === undefined) {
      if (id === undefined) return
      const isGreeting = id === this.#greeting?.id
      if (isGreeting) this.#noteGreeting(message)
      this.#settle(id, isGreeting ? withAdvice(message) : bytes)
      return
    }
    if (method === 'notifications/progress') {
      const owner = this.#exchanges.get(
        this.#progress.get(fieldAt(message, ['params', 'progressToken'])) ?? null,
      )
      if (owner?.reply.event(bytes)) return
    }
    // Lines do not say which request caused a question or a log message. The newest is the best guess.
    const requests = [...this.#exchanges.values()].map(({ reply }) => reply).reverse()
    const isGeneral = /\/(?:list_changed|updated)$/.test(method)
    const ways = isGeneral ? [this.#stream, ...requests] : [...requests, this.#stream]
    if (!ways.some((reply) => reply?.event(bytes)))
      this.#backlog = [...this.#backlog, bytes].slice(-MAX_BACKLOG)
  }

  #noteGreeting(answer: Envelope): void {
    const { id, onRefused } = this.#greeting as { id: Id; onRefused(): void }
    this.#greeting = undefined
    this.revision = fieldAt(answer, ['result', 'protocolVersion'])
    if (fieldAt(answer, ['result']) !== undefined) return
    delete this.#exchanges.get(id)?.reply.headers['mcp-session-id']
    queueMicrotask(onRefused)
  }

  /** Ends a request, with its answer unless it was cancelled. */
  #settle(id: Id, answer?: Buffer): void {
    const exchange = this.#exchanges.get(id)
    if (!exchange) return
    const { reply, open, answers } = exchange
    this.#exchanges.delete(id)
    open.delete(id)
    for (const [token, owner] of this.#progress) if (owner === id) this.#progress.delete(token)
    if (answer) answers?.push(answer)
    if (open.size > 0) return
    const whole = answers?.length ? joinAnswers(answers) : answer
    if (whole) reply.finish(whole)
    else reply.end()
  }

  #countConnection(reply: Reply): void {
    this.idleTimer.enter()
    reply.keepAlive()
    reply.response.on('close', this.idleTimer.leave)
  }
}

/** A legacy client cannot move on to the modern era, so this message is all that its user gets. */
function withAdvice(greeting: Envelope): Buffer {
  if (fieldAt(greeting, ['error', 'code']) !== UNSUPPORTED_VERSION) return greeting.bytes
  const advice =
    'lazy-mcp: the server speaks only the modern era of MCP, and this client does not. ' +
    'Connect to /mcp instead, which bridges the two.'
  const own = asText(fieldAt(greeting, ['error', 'message']))
  return withField(greeting.bytes, ['error', 'message'], `${advice} The server said: ${own}`)
}
