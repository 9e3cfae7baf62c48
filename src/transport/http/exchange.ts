import type {
  FetchLike,
  JSONRPCMessage,
  JSONRPCRequest,
  RequestId,
  StreamableHTTPClientTransport,
  TransportSendOptions,
} from '@modelcontextprotocol/client'
import { isEventStream } from './http-fetch.ts'

/** The code of an error answer that we make up, for a request whose own will never come. */
export const LOST_ANSWER = -39_001

/** A stream that ends by itself leaves its connection for the next request. */
const LINGER_MS = 1000
/** A server that drops each resumed stream this soon, with no event, has no answer to give. */
const FRUITLESS = { withinMs: 10_000, times: 3 }

export interface ExchangeHost {
  fetch: FetchLike
  openTransport(fetch: FetchLike): StreamableHTTPClientTransport
  deliver(message: JSONRPCMessage): void
  /** Whether another request awaits the answer with this id. */
  awaits(id: RequestId | undefined): boolean
  /** Whether the server sends answers on the stream that belongs to no request. */
  answersApart(): Promise<boolean>
  onEnd(): void
}

/**
 * One request over Streamable HTTP, from its POST to the end of its stream. Each has an SDK transport of its own,
 * since one that is shared tells neither which stream a message came on, nor that no answer can come any more.
 */
export class Exchange {
  /** The ids of the server's requests that came on this stream. */
  readonly questions = new Set<unknown>()
  readonly #transport: StreamableHTTPClientTransport
  #response?: Response
  #lastEventId?: string
  #resumed = { at: 0, times: 0 }
  #linger?: NodeJS.Timeout
  #isSettled = false

  constructor(
    private readonly id: RequestId,
    private readonly host: ExchangeHost,
    private readonly options: TransportSendOptions = {},
  ) {
    this.#transport = host.openTransport((url, init) => this.#fetch(url, init))
    this.#transport.onmessage = (message) => this.#receive(message)
  }

  get sessionId(): string | undefined {
    return this.#transport.sessionId
  }

  async send(request: JSONRPCRequest): Promise<void> {
    const { headers, requestSignal } = this.options
    requestSignal?.throwIfAborted()
    requestSignal?.addEventListener('abort', () => this.close())
    try {
      await this.#transport.start()
      await this.#transport.send(request, {
        headers,
        onresumptiontoken: (token) => {
          this.#lastEventId = token
          this.#resumed.times = 0
        },
        onRequestStreamEnd: () => this.#end('the connection closed before the answer'),
      })
    } catch (error) {
      const wasAwaited = !this.#isSettled
      this.close()
      if (wasAwaited) throw error
    }
    const { status, headers: answered } = this.#response ?? {}
    if (!answered || (status === 202 ? await this.host.answersApart() : isEventStream(answered))) return
    this.#end(`its answer, HTTP ${status}, held no result`)
  }

  /** Stops waiting for the answer. A request that has yet to go out, as behind a token's refresh, never does. */
  settle(): void {
    if (this.#isSettled) return
    this.#isSettled = true
    if (this.#response) this.#linger = setTimeout(() => this.close(), LINGER_MS).unref()
    else this.close()
  }

  close(): void {
    this.#forget()
    void this.#transport.close()
  }

  async #fetch(url: string | URL, init?: RequestInit): Promise<Response> {
    if (init?.method === 'GET') return this.#resume(url, init)
    this.#response = await this.host.fetch(url, init)
    return this.#response
  }

  #resume(url: string | URL, init: RequestInit): Promise<Response> {
    const { at, times } = this.#resumed
    const now = performance.now()
    this.#resumed = { at: now, times: now - at < FRUITLESS.withinMs ? times + 1 : 1 }
    if (this.#resumed.times > FRUITLESS.times) this.#abandon('the connection closed before the answer')
    // The SDK forgets where it was after a connection that brought no event.
    const headers = new Headers(init.headers)
    headers.set('last-event-id', this.#lastEventId ?? '')
    return this.host.fetch(url, { ...init, headers })
  }

  #receive(message: JSONRPCMessage): void {
    if ('method' in message) {
      if ('id' in message) this.questions.add(message.id)
      this.host.deliver(message)
    } else if (String(message.id) === String(this.id)) this.host.deliver({ ...message, id: this.id })
    else if (this.host.awaits(message.id)) this.host.deliver(message)
    else if ('error' in message)
      this.#abandon(`it answered with an error for no request (${message.error.message})`)
    else this.#abandon('its answer had the id of no request')
  }

  #abandon(cause: string): void {
    this.#end(cause)
    this.close()
  }

  #end(cause: string): void {
    if (!this.#isSettled)
      this.host.deliver({ jsonrpc: '2.0', id: this.id, error: { code: LOST_ANSWER, message: cause } })
    this.#forget()
  }

  #forget(): void {
    this.#isSettled = true
    clearTimeout(this.#linger)
    this.host.onEnd()
  }
}
