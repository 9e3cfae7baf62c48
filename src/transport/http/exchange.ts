import type {
  FetchLike,
  JSONRPCRequest,
  StreamableHTTPClientTransport,
  TransportSendOptions,
} from '@modelcontextprotocol/client'
import { NoAnswer } from '../../protocol/failures.ts'
import { HttpFailure } from './explain.ts'
import { isEventStream, takeMessages } from './read-body.ts'

/** A stream that ends by itself leaves its connection for the next request. */
const LINGER_MS = 1000
/** A server that drops each resumed stream this soon, with no event, has no answer to give. */
const FRUITLESS = { withinMs: 10_000, times: 3 }

export interface ExchangeHost {
  fetch: FetchLike
  openTransport(fetch: FetchLike): StreamableHTTPClientTransport
  deliver(line: Buffer): void
  excerpt(line: Buffer): string
  onClosed(): void
  /** Whether the server sends answers on the stream that belongs to no request. */
  answersApart(): Promise<boolean>
}

/**
 * One request over Streamable HTTP, from its POST to the end of its stream. Each has an SDK transport of its own,
 * since one that is shared tells neither which stream a message came on, nor that no answer can come any more.
 */
export class Exchange {
  readonly #transport: StreamableHTTPClientTransport
  #response?: Response
  #lastLine?: Buffer
  #lastEventId?: string
  #resumed = { at: 0, times: 0 }
  #linger?: NodeJS.Timeout
  #isSettled = false
  #finish: (failure?: unknown) => void = () => {}

  constructor(private readonly host: ExchangeHost) {
    this.#transport = host.openTransport((url, init) => this.#fetch(url, init))
  }

  /** Resolves when the request is settled. Rejects when no answer can come any more. */
  send(request: JSONRPCRequest, headers?: TransportSendOptions['headers']): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#finish = (failure) => (failure ? reject(failure) : resolve())
      this.#post(request, headers).catch((error: unknown) => this.close(error))
    })
  }

  /** Stops waiting for the answer. A request that has yet to go out, as behind a token's refresh, never does. */
  settle(): void {
    if (this.#isSettled) return
    this.#isSettled = true
    this.#lastLine = undefined
    this.#finish()
    if (this.#response) this.#linger = setTimeout(() => this.close(), LINGER_MS).unref()
    else this.close()
  }

  close(failure?: unknown): void {
    this.#isSettled = true
    this.#finish(failure)
    clearTimeout(this.#linger)
    void this.#transport.close()
    this.host.onClosed()
  }

  async #post(request: JSONRPCRequest, headers: TransportSendOptions['headers']): Promise<void> {
    await this.#transport.start()
    if (this.#isSettled) return
    await this.#transport.send(request, {
      headers,
      onresumptiontoken: (token) => {
        this.#lastEventId = token
        this.#resumed.times = 0
      },
      onRequestStreamEnd: () => this.#end(),
    })
    if (this.#response?.status === 202 && !this.#isSettled && !(await this.host.answersApart())) this.#end()
  }

  async #fetch(url: string | URL, init?: RequestInit): Promise<Response> {
    const isResumed = init?.method === 'GET'
    const response = await this.host.fetch(url, isResumed ? this.#resuming(init) : init)
    if (response.status >= 400 && !isResumed) throw await HttpFailure.of(response)
    if (!response.ok) return response
    this.#response ??= response
    const deliver = (line: Buffer): void => {
      if (!this.#isSettled) this.#lastLine = line
      this.host.deliver(line)
    }
    return takeMessages(response, deliver, () =>
      this.close(new HttpFailure(405, 'it opened a legacy SSE stream')),
    )
  }

  #resuming(init: RequestInit): RequestInit {
    const { at, times } = this.#resumed
    const now = performance.now()
    this.#resumed = { at: now, times: now - at < FRUITLESS.withinMs ? times + 1 : 1 }
    if (this.#isSettled || this.#resumed.times > FRUITLESS.times) this.#end()
    // The SDK forgets where it was after a connection that brought no event.
    const headers = new Headers(init.headers)
    headers.set('last-event-id', this.#lastEventId ?? '')
    return { ...init, headers }
  }

  #end(): void {
    if (this.#isSettled) return void this.close()
    const { status, headers } = this.#response as Response
    const cause = isEventStream(headers)
      ? 'the connection closed before the answer'
      : `its answer, HTTP ${status}, held no result`
    const last = this.#lastLine
    this.close(new NoAnswer(last ? `${cause} (it last sent: ${this.host.excerpt(last)})` : cause, true))
  }
}
