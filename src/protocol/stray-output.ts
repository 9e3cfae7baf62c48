// Looks for messages in the lines that were none. Such a line may also be the server's log of a message that it is
// about to send properly, so each waits a moment, and the proper one wins.
import { isObject, isTooDeep, type JsonObject } from '../support/json.ts'
import { setDeadline } from '../support/time.ts'
import { type Envelope, envelopeOf, type Id, isMessage, peek } from './envelope.ts'
import { isMcpResult } from './repair-result.ts'
import { findMessages } from './salvage.ts'

const WAIT_MS = 200
/** A message that is still growing after so many waits is no message. */
const MAX_WAITS = 25
/** A server also logs what it receives. These it can only send, and a second notice of a change does no harm. */
const FROM_SERVER = /^(?:ping|roots\/list|sampling\/\w+|elicitation\/\w+)$|\/(?:list_changed|updated)$/

export interface StrayEvents {
  onMessage(message: Envelope): void
  /** Takes an answer that does not look like one of MCP's. It may be from some other JSON-RPC. */
  onUnlikely(answer: Envelope): void
  /** Takes what began as an answer and is not JSON, with its id if that can be read. */
  onBroken(bytes: Buffer, id?: Id): void
}

export class StrayOutput {
  #text = ''
  #waits = 0
  #clear?: () => void

  constructor(private readonly events: StrayEvents) {}

  add(line: Buffer): void {
    if (!this.#text && !line.includes('{')) return
    this.#text += line.toString()
    this.#clear ??= setDeadline(WAIT_MS, () => this.#read(false))
  }

  /** Nothing more will come. */
  flush(): void {
    if (this.#text) this.#read(true)
  }

  #read(isLast: boolean): void {
    const { messages, broken, rest } = findMessages(this.#text)
    const isGrowing = rest !== '' && !isLast && this.#waits < MAX_WAITS
    const { length } = rest
    this.#clear?.()
    this.#text = isGrowing ? rest : ''
    this.#waits = isGrowing ? this.#waits + 1 : 0
    this.#clear = isGrowing ? setDeadline(WAIT_MS, () => this.#read(this.#text.length === length)) : undefined
    for (const found of messages) {
      const message = { ...found, jsonrpc: '2.0' }
      if (!isMessage(message) || isTooDeep(message)) continue
      if (isForClient(message)) this.events.onMessage(envelopeOf(message))
      else if ('jsonrpc' in found && !found.method) this.events.onUnlikely(envelopeOf(message))
    }
    for (const bytes of (isGrowing ? broken : [...broken, rest]).map((text) => Buffer.from(text))) {
      const { id, isAnswer } = peek(bytes, bytes)
      if (isAnswer) this.events.onBroken(bytes, id)
    }
  }
}

function isForClient({ method, result, error }: JsonObject): boolean {
  if (typeof method === 'string' && method) return FROM_SERVER.test(method)
  if (isObject(error)) return 'code' in error && 'message' in error
  return isMcpResult(result) || (isObject(result) && Object.keys(result).length === 0)
}
