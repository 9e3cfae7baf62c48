import type { Listing } from '../catalog/listing.ts'
import type { Send } from '../protocol/conversation.ts'
import { type Envelope, type Id, toLine, withField, withId } from '../protocol/envelope.ts'
import type { Question } from '../protocol/peer.ts'
import type { JsonObject } from '../support/json.ts'
import { sleep } from '../support/time.ts'
import type { Run } from '../upstream/run.ts'
import type { Policy, Upstream } from '../upstream/upstream.ts'

const MAX_HELD_NOTIFICATIONS = 100
/** A server checks its roots on disk before it uses them, and does not say when it has. */
const ROOTS_SETTLE_MS = 60
const ROOTS_WAIT_MS = 1000

/** The policy for a client that has a server to itself: each new run is told what the client told the first. */
export class ClientSession implements Policy {
  readonly isTransparent = true
  handshake?: { params: JsonObject; listing: Listing }
  initialized?: Envelope
  logLevel?: JsonObject
  /** Where its lines go. The proxy sets this. */
  send: Send = () => {}
  #held: Envelope[] = []
  /** Each question gets an id of ours, so that a late reply cannot reach a later process. */
  readonly #questions = new Map<Id, { question: Question; release?: () => void }>()
  #asked = 0

  /** `replayTimeoutMs` is for a host whose entry sets no limit on a start. */
  constructor(
    private readonly upstream: () => Upstream,
    private readonly replayTimeoutMs = 0,
  ) {}

  /** Keeps a notification that is no reason to wake the server. */
  holdBack(notification: Envelope): void {
    this.#held = [...this.#held, notification].slice(-MAX_HELD_NOTIFICATIONS)
  }

  open(run: Run): () => Promise<void> {
    // Taken now: whatever the client says from here on is queued, and must not be said twice.
    const { handshake, initialized, logLevel } = this
    return async () => {
      if (handshake) await this.#repeatHandshake(run, handshake)
      if (initialized) run.peer.write(initialized.bytes)
      if (logLevel) void run.ask('logging/setLevel', logLevel)
      for (const { bytes } of this.#held.splice(0)) run.peer.write(bytes)
      if (handshake && initialized) run.lister.survey(handshake.listing)
    }
  }

  answer(question: Question, run: Run): void {
    const id = this.#asked++
    this.#questions.set(id, { question, release: awaitReply(run, question.request.method) })
    question.onWithdrawn = (notification) => {
      this.#close(id)
      const params = { requestId: id, reason: 'The server has stopped.' }
      this.send(
        notification
          ? withField(notification.bytes, ['params', 'requestId'], id)
          : toLine({ method: 'notifications/cancelled', params }),
      )
    }
    this.send(withId(question.request, id).bytes)
  }

  /** The client's reply to a question. It is never queued, as the start may depend on it. */
  reply(answer: Envelope): void {
    const question = this.#close(answer.id as Id)
    question?.reply(withId(answer, question.request.id as Id).bytes)
  }

  #close(id: Id): Question | undefined {
    const open = this.#questions.get(id)
    this.#questions.delete(id)
    open?.release?.()
    return open?.question
  }

  async #repeatHandshake(
    run: Run,
    { params, listing }: NonNullable<ClientSession['handshake']>,
  ): Promise<void> {
    const { listings } = this.upstream()
    const outcome = await run.ask('initialize', params, { timeoutMs: this.replayTimeoutMs })
    if (outcome.failure) throw outcome.failure
    if (outcome.result !== undefined) return void listings.note(listing, 'initialize', outcome)
    listings.forget()
    throw new Error(`it refused initialize (${outcome.error}). Reconnect the client`)
  }
}

/** Returns what to call when the client has replied. */
function awaitReply(run: Run, method?: string): (() => void) | undefined {
  if (method === 'ping') return undefined
  if (method !== 'roots/list' || run.uses.size > 1) return run.idle.hold()
  // Connected directly, a server has its roots long before the first call, and may refuse a call without them.
  let replied!: () => void
  const reply = new Promise<void>((resolve) => {
    replied = resolve
  })
  void run.queue.pauseUntil(
    reply.then(() => sleep(ROOTS_SETTLE_MS)),
    ROOTS_WAIT_MS,
  )
  return replied
}
