import { isObject, type JsonObject } from '../../support/json.ts'
import { PRODUCT } from '../../support/product.ts'
import type { Send } from '../../wire/conversation.ts'
import { type Envelope, fieldAt, type Id, paramsOf, readEnvelopes, toLine } from '../../wire/envelope.ts'
import { UNSUPPORTED_VERSION } from '../../wire/error-codes.ts'
import { LAST_LEGACY_REVISION, LEGACY_REVISIONS } from '../../wire/modern.ts'
import { answerLine, EMPTY, hasCode, NOT_FOUND, type Outcome } from '../outcome.ts'
import type { Relay, Relayed } from '../relay.ts'
import { type Member, Multiplexer } from './multiplexer.ts'

interface Guest {
  send: Send
  member: Member
  uris: Set<string>
  /** Its processes were told to end, and it has asked nothing since. */
  isResting: boolean
}

/**
 * One legacy session with a server, used by many clients. We make the handshake ourselves and declare no
 * capabilities, since a legacy server's question does not say whose call caused it.
 */
export class SharedSession {
  readonly #multiplexer: Multiplexer<Relay>
  readonly #guests = new Set<Guest>()
  #greeting?: Promise<Outcome>
  #isOutdated = false

  constructor(open: (send: Send) => Relay) {
    this.#multiplexer = new Multiplexer(open)
    this.#multiplexer.onGeneral = (notification) => this.#spread(notification)
  }

  get relay(): Relay {
    return this.#multiplexer.shared
  }

  /** The server's latest answer to our `initialize`. */
  async greet(): Promise<Outcome> {
    const before = this.#greeting
    if (!before || this.#isOutdated) this.#greeting = this.#shakeHands(before)
    this.#isOutdated = false
    const outcome = await (this.#greeting as Promise<Outcome>)
    return (outcome.result && this.relay.known('initialize')) || outcome
  }

  /** The launch or its account has changed, and so may the greeting. */
  doubt(): void {
    this.#isOutdated = true
  }

  /** The process ends once every client has left or is resting. */
  join(send: Send): Relayed {
    const guest: Guest = { send, member: this.#multiplexer.join(send), uris: new Set(), isResting: false }
    this.#guests.add(guest)
    const rest = async (): Promise<void> => {
      guest.isResting = true
      if ([...this.#guests].every(({ isResting }) => isResting)) await this.relay.rest()
    }
    return {
      relay: this.relay,
      rest,
      receive: (line) => {
        guest.isResting = false
        for (const message of readEnvelopes(line).envelopes) this.#take(guest, message)
      },
      close: () => {
        this.#guests.delete(guest)
        guest.member.leave()
        for (const uri of guest.uris)
          if (!this.#isWatched(uri)) void this.#multiplexer.ask('resources/unsubscribe', { uri })
        return rest()
      },
    }
  }

  async #shakeHands(before?: Promise<Outcome>): Promise<Outcome> {
    if (before && (await before).result) {
      // Any request wakes the server, and the relay then repeats the handshake.
      await this.#multiplexer.ask('tools/list', {})
      const repeated = this.relay.known('initialize')
      if (repeated) return repeated
    }
    const params = { protocolVersion: LAST_LEGACY_REVISION, capabilities: {}, clientInfo: PRODUCT }
    const outcome = await this.#multiplexer.ask('initialize', params)
    if (outcome.result) this.relay.receive(toLine({ method: 'notifications/initialized' }))
    // A process for the modern era may follow, and a shared server must not run twice.
    else await this.relay.rest(0)
    // Any other failure may pass.
    if (outcome.error && !hasCode(outcome, UNSUPPORTED_VERSION)) this.doubt()
    return outcome
  }

  #take(guest: Guest, message: Envelope): void {
    const answer = (outcome: Outcome): void => guest.send(answerLine(message.id as Id, outcome))
    const { uri, protocolVersion } = paramsOf(message)
    const method = message.id === undefined ? undefined : message.method
    if (method === 'resources/subscribe' && typeof uri === 'string') guest.uris.add(uri)
    if (method === 'resources/unsubscribe' && typeof uri === 'string') guest.uris.delete(uri)

    if (method === 'initialize')
      void this.greet().then((outcome) => answer(inRevision(outcome, protocolVersion)))
    else if (method === 'logging/setLevel' || (method === 'resources/unsubscribe' && this.#isWatched(uri)))
      answer(EMPTY)
    // It would list the other clients' tasks.
    else if (method === 'tasks/list') answer(NOT_FOUND)
    else guest.member.receive(message)
  }

  #isWatched(uri: unknown): boolean {
    return typeof uri === 'string' && [...this.#guests].some(({ uris }) => uris.has(uri))
  }

  #spread(notification: Envelope): void {
    const { method, bytes } = notification
    const uri =
      method === 'notifications/resources/updated' ? fieldAt(notification, ['params', 'uri']) : undefined
    for (const { send, uris } of this.#guests)
      if (method?.endsWith('/list_changed') || concerns(uri, uris)) send(bytes)
  }
}

/** An update may name a part of the resource that is watched: `a/b/c` for `a/b`, though not `a/bc`. */
function concerns(uri: unknown, watched: Set<string>): boolean {
  if (typeof uri !== 'string') return false
  const isPartOf = (whole: string): boolean =>
    uri.startsWith(whole) && /[/?#:]/.test(uri.slice(whole.length - 1, whole.length + 1))
  return watched.has(uri) || [...watched].some(isPartOf)
}

/** A client must be answered in a revision that it knows. The legacy ones only add to each other. */
function inRevision(outcome: Outcome, requested: unknown): Outcome {
  if (outcome.result === undefined) return outcome
  const result = JSON.parse(outcome.result) as JsonObject
  const known = LEGACY_REVISIONS.find((revision) => revision === requested)
  if (known && known >= '2024-11-05' && known < String(result.protocolVersion)) result.protocolVersion = known
  if (isObject(result.capabilities) && isObject(result.capabilities.tasks))
    delete result.capabilities.tasks.list
  return { result: JSON.stringify(result) }
}
