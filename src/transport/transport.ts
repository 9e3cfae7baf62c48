import type { Variables } from '../config/types.ts'
import type { Envelope, Id } from '../protocol/envelope.ts'
import type { NoAnswer } from '../protocol/failures.ts'
import type { Secrets } from '../support/secrets.ts'

/** One run of a server as lines of JSON-RPC in both directions, whatever carries them. */
export interface Transport {
  readonly pid?: number
  send(line: Buffer): void
  /** Starts delivery. Call it once, before anything is awaited. */
  read(receiver: Receiver): void
  /** Learns that a request is over, and its answer if it had one. */
  noteOver?(id: Id, answer?: Envelope): void
  /** Takes a line that was not a message. */
  noteStray?(line: Buffer): void
  /** Counts a line that answers no request towards the flood limit. */
  noteUnasked?(line: Buffer): void
  /** Whether the server may keep state that ends with this transport. A process always may. */
  holdsState?(): boolean
  /** Closes its connections and keeps its session, if it can. The next request opens them again. */
  suspend?(): boolean
  /** Resolves when the server has gone, with the cause. */
  readonly ended: Promise<string>
  /** What it last printed, ready to follow an error message. */
  lastOutput?(): string
  /** Resolves when nothing of it is left. */
  stop(): Promise<void>
}

export interface Receiver {
  /** `within` is the id of the request on whose own stream the line came. */
  deliver(line: Buffer, within?: unknown): void
  /** Takes a request that will get no answer. */
  fail(id: unknown, failure: NoAnswer): void
  /** The server has refused something in a way that may mean that the session is gone. */
  doubt(): void
  /** Takes what a process prints on stderr, unmasked. */
  overhear?(text: Buffer): void
}

export interface LaunchContext {
  inherited: Variables
  secrets: Secrets
  /** Takes each line of stderr and of stray stdout, with secrets masked. */
  echo?: (line: string) => void
  /** Abandons the start. */
  signal: AbortSignal
}
