import {
  type FetchLike,
  type JSONRPCMessage,
  type JSONRPCRequest,
  StreamableHTTPClientTransport,
  type StreamableHTTPClientTransportOptions,
} from '@modelcontextprotocol/client'
import { SignInNeeded } from '../../protocol/failures.ts'
import { answerLine, NOT_FOUND } from '../../protocol/outcome.ts'
import { finishesWithin } from '../../support/time.ts'
import { Exchange } from './exchange.ts'
import { HttpFailure } from './explain.ts'
import { SideStream, withoutBody } from './side-stream.ts'
import { SseStream, type Wiring } from './sse-stream.ts'

/** A Streamable HTTP server may open a stream on GET too, and never name an address on it. */
const FALLBACK_MS = 5000

/** Streamable HTTP, or legacy SSE when it is configured or the server refuses `initialize` as such a server would. */
export class RemoteTransport {
  readonly #exchanges = new Map<unknown, Exchange>()
  #sessionId?: string
  #version?: string
  #side?: SideStream
  #isSuspended = false
  #sse?: SseStream
  #isOnSse = false

  constructor(
    private readonly wiring: Wiring,
    private readonly isSseOnly: boolean,
  ) {}

  get hasSession(): boolean {
    return this.#isOnSse || this.#sessionId !== undefined
  }

  async send(message: JSONRPCMessage, headers?: Record<string, string>): Promise<void> {
    if (this.isSseOnly || this.#isOnSse) return this.#sendOnSse(message)
    if (!('method' in message && 'id' in message)) return this.#tell(message)
    if (this.#isSuspended)
      this.#listen()
        .open()
        .catch(() => {
          // A server need not offer the stream.
        })
    try {
      await this.#request(message, headers)
    } catch (error) {
      if (message.method !== 'initialize' || !suggestsSse(error) || !(await this.#speaksSse())) throw error
      await this.#sendOnSse(message)
    }
  }

  /** Stops waiting for an answer. In the modern era, closing the stream is how a request is cancelled. */
  settle(id: unknown, closesStream: boolean): void {
    this.#exchanges.get(id)?.[closesStream ? 'close' : 'settle']()
  }

  /** An SSE session, and one whose answers come on the side stream, ends with its connection. */
  suspend(): boolean {
    if (this.#sessionId === undefined || this.#side?.isReliedOn) return false
    this.#side?.close()
    this.#isSuspended = true
    return true
  }

  setProtocolVersion(version: string): void {
    this.#version = version
    this.#sse?.transport.setProtocolVersion(version)
  }

  terminateSession(): Promise<void> {
    return this.#open().terminateSession()
  }

  async close(): Promise<void> {
    this.#side?.close()
    for (const exchange of this.#exchanges.values()) exchange.close()
    await this.#sse?.transport.close()
  }

  async #request(request: JSONRPCRequest, headers?: Record<string, string>): Promise<void> {
    const { id, method } = request
    const { fetch, deliver, excerpt } = this.wiring
    const greet: FetchLike = async (url, init) => {
      const response = await fetch(url, init)
      if (response.ok && init?.method === 'POST')
        this.#sessionId = response.headers.get('mcp-session-id') || undefined
      return response
    }
    const exchange: Exchange = new Exchange({
      fetch: method === 'initialize' ? greet : fetch,
      openTransport: (fetch) => this.#open({ fetch }),
      answersApart: async () => (await this.#side?.bringsAnswers()) === true,
      deliver: (line) => deliver(line, id),
      excerpt,
      onClosed: () => this.#exchanges.get(id) === exchange && this.#exchanges.delete(id),
    })
    this.#exchanges.set(id, exchange)
    await exchange.send(request, headers)
  }

  /** Sends a notification or a reply. */
  async #tell(message: JSONRPCMessage): Promise<void> {
    const transport =
      'method' in message && message.method === 'notifications/initialized'
        ? this.#listen().transport
        : this.#open({ fetch: (url, init) => this.wiring.fetch(url, init).then(withoutBody) })
    await transport.start()
    await transport.send(message)
  }

  #listen(): SideStream {
    const { fetch, deliver, doubt, onLost } = this.wiring
    this.#side?.close()
    this.#isSuspended = false
    this.#side = new SideStream({
      fetch,
      openTransport: (options) => this.#open(options),
      deliver,
      onRefused: doubt,
      onAnswersCut: onLost,
    })
    return this.#side
  }

  #open(options?: StreamableHTTPClientTransportOptions): StreamableHTTPClientTransport {
    const { url, headers, fetch } = this.wiring
    const session = { sessionId: this.#sessionId, protocolVersion: this.#version }
    return new StreamableHTTPClientTransport(url, { requestInit: { headers }, fetch, ...session, ...options })
  }

  async #sendOnSse(message: JSONRPCMessage): Promise<void> {
    // The modern era has no SSE, so a probe needs no connection.
    if ('id' in message && 'method' in message && message.method === 'server/discover')
      return this.wiring.deliver(answerLine(message.id, NOT_FOUND))
    const { ready, transport } = this.#openSse()
    await ready
    this.#isOnSse = true
    await transport.send(message)
  }

  async #speaksSse(): Promise<boolean> {
    const { ready, transport } = this.#openSse()
    const isReady = await finishesWithin(ready, FALLBACK_MS).catch((error: unknown) => {
      const isAboutAccess = error instanceof HttpFailure && (error.status === 401 || error.status === 403)
      if (isAboutAccess || error instanceof SignInNeeded) throw error
      return false
    })
    if (!isReady) await transport.close()
    return isReady
  }

  #openSse(): SseStream {
    this.#sse ??= new SseStream(this.wiring)
    return this.#sse
  }
}

/** The specification's statuses, unless the body is a modern server's error. */
function suggestsSse(error: unknown): boolean {
  if (!(error instanceof HttpFailure)) return false
  return [400, 404, 405].includes(error.status) && !/"code"\s*:\s*-3202\d/.test(error.text)
}
