import type { Multiplexer } from '../../relay/sharing/multiplexer.ts'
import type { Conversation, Send } from '../../wire/conversation.ts'

/** What one URL of the hub serves. */
export interface Endpoint {
  /** A conversation for one legacy session. */
  openSession(send: Send): Conversation
  /** What serves all modern requests. Undefined when that would put unrelated clients into one server's state. */
  stateless(clientCouldOpenSession: boolean): Promise<Multiplexer | undefined>
  close(): Promise<void>
}
