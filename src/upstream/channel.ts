/** One run of a server as lines of JSON-RPC in both directions, whatever carries them. */
export interface ServerChannel {
  readonly pid?: number
  send(line: Buffer): void
  /** Starts delivery. Call it once, before anything is awaited. */
  read(line: (bytes: Buffer) => void): void
  /** Takes a line that was not a message. */
  noteStray(line: Buffer): void
  /** Counts a line that answers no request towards the flood limit. */
  noteUnasked?(line: Buffer): void
  /** Whether the server may keep state that ends with this channel. A process always may. */
  holdsState?(): boolean
  /** Resolves when the server has gone, with the cause. */
  readonly ended: Promise<string>
  /** What it last printed, ready to follow an error message. */
  lastOutput(): string
  stop(): Promise<void>
  /** Stops it, or hurries a stop that is under way, with no time to read an EOF. */
  kill(): Promise<void>
}
