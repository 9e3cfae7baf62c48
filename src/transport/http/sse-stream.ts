import {
  type FetchLike,
  type JSONRPCMessage,
  SdkErrorCode,
  SdkHttpError,
  SSEClientTransport,
  SseError,
} from '@modelcontextprotocol/client'
import { NoAnswer } from '../../protocol/failures.ts'
import { messageOf } from '../../support/errors.ts'

export interface Wiring {
  url: URL
  headers: Headers
  fetch: FetchLike
  /** Called when an event stream has ended, and its session with it. */
  onLost(): void
}

/** The SDK's legacy SSE transport, with errors that keep their kind, and an end when its stream ends. */
export class SseStream {
  readonly transport: SSEClientTransport
  /** Resolves when the server has named the address for messages. */
  readonly ready: Promise<void>

  constructor({ url, headers, fetch, onLost }: Wiring, onMessage: (message: JSONRPCMessage) => void) {
    let failure: unknown
    this.transport = new SSEClientTransport(url, {
      requestInit: { headers },
      // The event source would keep only the text of an error.
      fetch: (target, init) =>
        fetch(target, init)
          .then(refuseFailure)
          .catch((error: unknown) => {
            failure = error
            throw error
          }),
    })
    this.transport.onmessage = onMessage
    this.ready = this.transport.start().then(
      () => {
        // It would reconnect, to a new session that has had no handshake.
        this.transport.onerror = (error) => error instanceof SseError && onLost()
      },
      async (error: unknown) => {
        await this.transport.close()
        if (error instanceof SseError && error.code && error.code !== 200) throw httpError(error.code, '')
        throw failure ?? new NoAnswer(`${url.origin} opened no SSE session (${messageOf(error)})`, false)
      },
    )
  }
}

/** A redirect passes, for the SDK to follow within the origin. */
async function refuseFailure(response: Response): Promise<Response> {
  if (response.status >= 400) throw httpError(response.status, await response.text())
  return response
}

function httpError(status: number, text: string): SdkHttpError {
  return new SdkHttpError(SdkErrorCode.ClientHttpNotImplemented, `HTTP ${status}`, { status, text })
}
