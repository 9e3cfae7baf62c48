import type { Conversation, Exchanger, Send } from '../protocol/conversation.ts'

/** How long calls in flight may go on after an edit of their server's entry. */
export const EDIT_DRAIN_MS = 30_000

/** Serves one modern request. Call `close` once, to cancel it or after its answer. */
export type OpenExchanger = (send: Send) => Exchanger

/** What one URL of the hub serves. */
export interface Endpoint {
  /** A conversation for one legacy session. */
  openSession(send: Send): Conversation
  /** What serves modern requests. Undefined when that would put unrelated clients into one server's state. */
  stateless(): Promise<OpenExchanger | undefined>
  close(): Promise<void>
}
