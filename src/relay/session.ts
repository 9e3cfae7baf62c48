import type { JsonObject } from '../support/json.ts'
import type { Envelope } from '../wire/envelope.ts'
import type { View } from './view.ts'

const MAX_HELD_NOTIFICATIONS = 100

/** What a legacy client has told the server, and so what each new process must be told. */
export class ClientSession {
  handshake?: { params: JsonObject; view: View }
  initialized?: Envelope
  logLevel?: JsonObject
  readonly subscriptions = new Map<unknown, JsonObject>()
  #held: Envelope[] = []

  /** Keeps a notification that is no reason to wake the server. */
  holdBack(notification: Envelope): void {
    this.#held = [...this.#held, notification].slice(-MAX_HELD_NOTIFICATIONS)
  }

  takeHeld(): Envelope[] {
    return this.#held.splice(0)
  }
}
