import {
  type JSONRPCMessage,
  type JSONRPCRequest,
  SdkHttpError,
  StreamableHTTPClientTransport,
  type StreamableHTTPClientTransportOptions,
  type Transport,
  type TransportSendOptions,
} from '@modelcontextprotocol/client'
import { METHOD_NOT_FOUND } from '../../protocol/error-codes.ts'
import { SignInNeeded } from '../../protocol/failures.ts'
import { finishesWithin } from '../../support/time.ts'
import { Exchange } from './exchange.ts'
import { SideStream } from './side-stream.ts'
import { SseStream, type Wiring } from './sse-stream.ts'

/** A Streamable HTTP server may open a stream on GET too, and never name an address on it. */
const FALLBACK_MS = 5000

/** Streamable HTTP, or legacy SSE when it is configured or the server refuses `initialize` as such a server would. */
export class RemoteTransport {
  onmessage?: Transport['onmessage']
  readonly #exchanges = new Map<unknown, Exchange>()
  #sessionId?: string
  #version?: string
  #side?: SideStream
  #hasSubscribed = false
  #sse?: SseStream
  #isOnSse = false

  constructor(
    private readonly wiring: Wiring,
    private readonly isSseOnly: boolean,
  ) {}

  get hasSession(): boolean {
    return this.#isOnSse || this.#sessionId !== undefined
  }

  async send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    if (this.isSseOnly || this.#isOnSse) return this.#sendOnSse(message)
    if (!('method' in message && 'id' in message)) return this.#tell(message)
    this.#hasSubscribed ||= message.method === 'resources/subscribe'
    try {
      await this.#request(message, options)
    } catch (error) {
      if (message.method !== 'initialize' || !suggestsSse(error) || !(await this.#speaksSse())) throw error
      await this.#sendOnSse(message)
    }
  }

  /** The id of the request on whose stream the server asked this. */
  causeOf(questionId: unknown): unknown {
    return [...this.#exchanges].find(([, { questions }]) => questions.has(questionId))?.[0]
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

  async #request(request: JSONRPCRequest, options?: TransportSendOptions): Promise<void> {
    const { id, method } = request
    const exchanges = this.#exchanges
    const noteSession = (): void => {
      if (method === 'initialize') this.#sessionId = exchange.sessionId
    }
    const exchange: Exchange = new Exchange(
      id,
      {
        fetch: this.wiring.fetch,
        openTransport: (fetch) => this.#open({ fetch }),
        awaits: (other) => exchanges.has(other),
        answersApart: async () => (await this.#side?.bringsAnswers()) === true,
        deliver: (message) => {
          noteSession()
          this.#deliver(message)
        },
        onEnd: () => exchanges.get(id) === exchange && exchanges.delete(id),
      },
      options,
    )
    exchanges.set(id, exchange)
    await exchange.send(request)
    noteSession()
  }

  /** Sends a notification or an answer. */
  async #tell(message: JSONRPCMessage): Promise<void> {
    const { method, params } = 'method' in message ? message : { method: undefined, params: undefined }
    // A server does not answer a cancelled request, and so would keep its connection for good.
    if (method === 'notifications/cancelled') this.#exchanges.get(params?.requestId)?.settle()
    const transport = method === 'notifications/initialized' ? this.#listen() : this.#open()
    await transport.start()
    await transport.send(message)
  }

  #listen(): StreamableHTTPClientTransport {
    this.#side?.close()
    this.#side = new SideStream({
      fetch: this.wiring.fetch,
      openTransport: (options) => this.#open(options),
      deliver: (message) => this.#deliver(message),
      // The next request would find that out, but a subscriber sends none.
      onExpired: () => this.#hasSubscribed && this.wiring.onLost(),
      onAnswersCut: this.wiring.onLost,
    })
    return this.#side.transport
  }

  #deliver(message: JSONRPCMessage): void {
    if (!('method' in message)) this.#exchanges.get(message.id)?.settle()
    this.onmessage?.(message)
  }

  #open(options?: StreamableHTTPClientTransportOptions): StreamableHTTPClientTransport {
    const { url, headers, fetch } = this.wiring
    const session = { sessionId: this.#sessionId, protocolVersion: this.#version }
    return new StreamableHTTPClientTransport(url, { requestInit: { headers }, fetch, ...session, ...options })
  }

  async #sendOnSse(message: JSONRPCMessage): Promise<void> {
    // The modern era has no SSE, so a probe needs no connection.
    if ('id' in message && 'method' in message && message.method === 'server/discover') {
      const error = { code: METHOD_NOT_FOUND, message: 'Method not found' }
      return this.onmessage?.({ jsonrpc: '2.0', id: message.id, error })
    }
    const { ready, transport } = this.#openSse()
    await ready
    this.#isOnSse = true
    await transport.send(message)
  }

  async #speaksSse(): Promise<boolean> {
    const { ready, transport } = this.#openSse()
    const isReady = await finishesWithin(ready, FALLBACK_MS).catch((error: unknown) => {
      const isAboutAccess = error instanceof SdkHttpError && (error.status === 401 || error.status === 403)
      if (isAboutAccess || error instanceof SignInNeeded) throw error
      return false
    })
    if (!isReady) await transport.close()
    return isReady
  }

  #openSse(): SseStream {
    this.#sse ??= new SseStream(this.wiring, (message) => this.onmessage?.(message))
    return this.#sse
  }
}

/** The specification's statuses, unless the body is a modern server's error. */
function suggestsSse(error: unknown): boolean {
  if (!(error instanceof SdkHttpError)) return false
  return [400, 404, 405].includes(error.status) && !/"code"\s*:\s*-3202\d/.test(String(error.data.text))
}
