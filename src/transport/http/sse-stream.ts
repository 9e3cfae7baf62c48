import { type FetchLike, SSEClientTransport, SseError } from '@modelcontextprotocol/client'
import { NoAnswer } from '../../protocol/failures.ts'
import { messageOf } from '../../support/errors.ts'
import type { Receiver } from '../transport.ts'
import { HttpFailure } from './explain.ts'
import { isEventStream, takeMessages } from './read-body.ts'

export interface Wiring extends Pick<Receiver, 'deliver' | 'doubt'> {
  url: URL
  headers: Headers
  fetch: FetchLike
  excerpt(line: Buffer): string
  /** Called when an event stream has ended, and its session with it. */
  onLost(): void
}

/** The SDK's legacy SSE transport, with errors that keep their kind, and an end when its stream ends. */
export class SseStream {
  readonly transport: SSEClientTransport
  /** Resolves when the server has named the address for messages. */
  readonly ready: Promise<void>

  constructor({ url, headers, fetch, onLost, deliver }: Wiring) {
    let failure: unknown
    this.transport = new SSEClientTransport(url, {
      requestInit: { headers },
      // The event source would keep only the text of an error.
      fetch: (target, init) =>
        fetch(target, init)
          .then(refuseFailure)
          .then((response) => (isEventStream(response.headers) ? takeMessages(response, deliver) : response))
          .catch((error: unknown) => {
            failure = error
            throw error
          }),
    })
    this.ready = this.transport.start().then(
      () => {
        // It would reconnect, to a new session that has had no handshake.
        this.transport.onerror = (error) => error instanceof SseError && onLost()
      },
      async (error: unknown) => {
        await this.transport.close()
        if (error instanceof SseError && error.code && error.code !== 200)
          throw new HttpFailure(error.code, '')
        throw failure ?? new NoAnswer(`${url.origin} opened no SSE session (${messageOf(error)})`, false)
      },
    )
  }
}

/** A redirect passes, for the SDK to follow within the origin. */
export async function refuseFailure(response: Response): Promise<Response> {
  if (response.status >= 400) throw await HttpFailure.of(response)
  return response
}
