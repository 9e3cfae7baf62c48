/** One client's exchange with something that serves MCP, as lines of JSON-RPC. */
export interface Conversation {
  /** Takes one line from the client. */
  receive(line: Buffer): void
  /** Ends the processes that it started. The conversation goes on, and wakes them again. */
  rest(): Promise<void>
  /** Resolves when no process of its own is left. */
  close(): Promise<void>
}

export type Send = (line: Buffer) => void

export type OpenConversation = (send: Send) => Conversation
