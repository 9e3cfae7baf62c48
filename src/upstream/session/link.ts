import type { RequestId, Transport } from '@modelcontextprotocol/client'

/** The way to one running server, below the protocol. */
export interface Link {
  readonly kind: 'stdio' | 'http'
  readonly pid?: number
  /** Resolves when the server has gone, with the cause. */
  readonly ended: Promise<string>
  /** Whether the server may keep state that ends with this link. */
  holdsState(): boolean
  /** A transport for one handshake. Closing it leaves the server running, for a try in the other era. */
  openTransport(): Transport
  /** The `relatedRequestId` of the request that a server's question came with, where the transport tells. */
  causeOf?(question: RequestId): RequestId | undefined
  /** Puts a transport's own error into our terms. */
  explain(error: unknown): Error | undefined
  lastOutput(): string
  stop(): Promise<void>
  kill(): Promise<void>
}

/** The code of an error answer that we make up, so that the SDK stops waiting for one that will never come. */
export const LOST_ANSWER = -39_001

export function lostAnswer(id: string | number, message: string) {
  return { jsonrpc: '2.0', id, error: { code: LOST_ANSWER, message } } as const
}
