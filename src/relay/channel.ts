import type { Shelf } from '../catalog/store.ts'
import type { Log } from '../support/product.ts'
import type { ServerChannel } from '../upstream/channel.ts'

/** All that a relay needs from the face that runs it. */
export interface RelayHost {
  /** Delivers one line to the client. */
  send(line: Buffer): void
  launch(signal: AbortSignal): Promise<ServerChannel>
  /** This launch's place in the cache, for one kind of client. */
  shelf(variant: string): Shelf
  log: Log
  /** The user's own timeout, where 0 is never. Without one, a server that ran a tool is not stopped. */
  idleMs(): number | undefined
  /** Takes the cause of a crash or a failed start. */
  onFailure?(cause: string): void
  onClosed?(): void
}
