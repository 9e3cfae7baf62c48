import type { Shelf } from '../catalog/store.ts'
import type { Log } from '../support/product.ts'

/** One run of a server, as the relay sees it: lines of JSON-RPC in both directions. */
export interface ServerChannel {
  send(line: Buffer): void
  /** Starts delivery. */
  read(line: (bytes: Buffer) => void): void
  /** Takes a line that was not a message. */
  noteStray(line: Buffer): void
  /** Resolves when the server has gone, with the cause. */
  readonly ended: Promise<string>
  /** What it last printed, ready to follow an error message. */
  lastOutput(): string
  stop(): Promise<void>
}

/** All that a relay needs from the face that runs it. */
export interface RelayHost {
  /** Delivers one line to the client. */
  send(line: Buffer): void
  launch(signal: AbortSignal): Promise<ServerChannel>
  /** This launch's place in the cache, for one kind of client. */
  shelf(variant: string): Shelf
  log: Log
  /** The user's own timeout, where 0 is never. Without one, a server that ran a tool is not stopped. */
  idleMs?: number
}
