// Looks for messages in the lines that were none. Such a line may also be the server's log of a message that it is
// about to send properly, so each waits a moment, and the proper one wins. Or it may log some other traffic, so
// the more it looks like a log, the more it must prove.
import { asText, isObject, isTooDeep, type JsonObject } from '../support/json.ts'
import { setDeadline } from '../support/time.ts'
import { brokenAnswersIn } from './broken-answers.ts'
import { type Envelope, envelopeOf, type Id, isMessage } from './envelope.ts'
import { isMcpResult } from './repair-result.ts'
import { findMessages } from './salvage.ts'

const WAIT_MS = 200
/** A message that is still growing after so many waits is no message. */
const MAX_WAITS = 25
/** A server also logs what it receives. These it can only send, and a second notice of a change does no harm. */
const FROM_SERVER = /^(?:ping|roots\/list|sampling\/\w+|elicitation\/\w+)$|\/(?:list_changed|updated)$/

export interface StrayEvents {
  onMessage(message: Envelope): void
  /** Takes an answer that cannot be used, with its id if that can be read. */
  onUnusable(bytes: Buffer, id?: Id): void
  isOpen(id: unknown): boolean
  /** No other traffic has our ids, where it may well have a client's. */
  isOurs(id: unknown): boolean
}

export class StrayOutput {
  #text = ''
  #waits = 0
  #clear?: () => void

  constructor(private readonly events: StrayEvents) {}

  add(line: Buffer): void {
    if (!this.#text && !line.includes('{') && !line.includes('jsonrpc')) return
    this.#text += line.toString()
    this.#clear ??= setDeadline(WAIT_MS, () => this.#read(false))
  }

  /** Nothing more will come. */
  flush(): void {
    if (this.#text) this.#read(true)
  }

  #read(isLast: boolean): void {
    const { messages, others, rest } = findMessages(this.#text)
    const isGrowing = rest !== '' && !isLast && this.#waits < MAX_WAITS
    const { length } = rest
    this.#clear?.()
    this.#text = isGrowing ? rest : ''
    this.#waits = isGrowing ? this.#waits + 1 : 0
    this.#clear = isGrowing ? setDeadline(WAIT_MS, () => this.#read(this.#text.length === length)) : undefined
    for (const { body, isLabelled } of messages) this.#take(body, isLabelled)
    for (const { text, id, isLabelled } of (isGrowing ? others : [...others, rest]).flatMap(
      brokenAnswersIn,
    )) {
      const isMeant =
        id === undefined ? !isLabelled : this.events.isOpen(id) && (!isLabelled || this.events.isOurs(id))
      if (isMeant) this.events.onUnusable(Buffer.from(text), id)
    }
  }

  #take(body: JsonObject, isLabelled: boolean): void {
    const message = { ...body, jsonrpc: '2.0' }
    if (!isMessage(message) || isTooDeep(message)) return
    const { events } = this
    const { id, method, result } = body
    const hasVersion = 'jsonrpc' in body
    if (method)
      return void (hasVersion && FROM_SERVER.test(asText(method)) && events.onMessage(envelopeOf(message)))
    const isOpen = events.isOpen(id)
    const isMeant =
      (isOpen && events.isOurs(id)) ||
      (isLabelled ? hasVersion && isOpen && isMcpResult(result) : hasVersion || isOpen)
    if (!isMeant) return
    // A log may have been shortened or redacted, and so is never a result.
    if (!isLabelled && isAnswerOfMcp(body)) events.onMessage(envelopeOf(message))
    else if (isOpen && (hasVersion || isAnswerOfMcp(body)))
      events.onUnusable(envelopeOf(message).bytes, id as Id)
  }
}

function isAnswerOfMcp({ result, error }: JsonObject): boolean {
  if (isObject(error) && result == null) return 'code' in error && 'message' in error
  return isMcpResult(result) || (isObject(result) && Object.keys(result).length === 0)
}
