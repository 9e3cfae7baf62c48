// What the hub needs of anything that serves MCP.
/** One client's exchange with something that serves MCP, as lines of JSON-RPC. */
export interface Conversation {
  /** Takes one message from the client. */
  receive(line: Buffer, method?: string): void
  /** Ends the processes that it started. The conversation goes on, and wakes them again. */
  rest(): Promise<void>
  /** Resolves when no process of its own is left. */
  close(): Promise<void>
}

/** The same for a client that only waits for one answer. Closing it cancels what is open. */
export interface Exchanger {
  receive(line: Buffer): void
  close(): void
}

export type Send = (line: Buffer) => void

export type OpenConversation = (send: Send) => Conversation
