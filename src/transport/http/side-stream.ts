import type {
  FetchLike,
  JSONRPCMessage,
  StreamableHTTPClientTransport,
  StreamableHTTPClientTransportOptions,
} from '@modelcontextprotocol/client'
import { finishesWithin, reopenDelayMs } from '../../support/time.ts'

/** Some servers, against the specification, accept a request with 202 and answer here. The first must be quick. */
const FIRST_ANSWER_MS = 2000

/** The SDK would give up the stream after two tries, and tell nobody. */
const UNTIL_CLOSED: StreamableHTTPClientTransportOptions = {
  reconnectionOptions: {
    maxRetries: Number.POSITIVE_INFINITY,
    initialReconnectionDelay: 0,
    maxReconnectionDelay: 0,
    reconnectionDelayGrowFactor: 1,
  },
  reconnectionScheduler(reconnect, askedMs, failures) {
    const timer = setTimeout(reconnect, Math.max(askedMs, reopenDelayMs(failures))).unref()
    return () => clearTimeout(timer)
  },
}

export interface SideStreamHost {
  fetch: FetchLike
  openTransport(options: StreamableHTTPClientTransportOptions): StreamableHTTPClientTransport
  deliver(message: JSONRPCMessage): void
  /** The server no longer knows the session. */
  onExpired(): void
  /** The stream that brought the answers has ended. The SDK does not open such a stream again. */
  onAnswersCut(): void
}

/** The GET stream of legacy Streamable HTTP, for messages that belong to no request. */
export class SideStream {
  /** It opens the stream once it has sent `notifications/initialized`. */
  readonly transport: StreamableHTTPClientTransport
  #decide!: (bringsAnswers: boolean) => void
  readonly #bringsAnswers = new Promise<boolean>((resolve) => {
    this.#decide = resolve
  })
  #wasOpen = false
  #isReliedOn = false

  constructor(private readonly host: SideStreamHost) {
    this.transport = host.openTransport({ ...UNTIL_CLOSED, fetch: (url, init) => this.#fetch(url, init) })
    this.transport.onmessage = (message) => {
      if ('result' in message) this.#decide(true)
      host.deliver(message)
    }
  }

  async bringsAnswers(): Promise<boolean> {
    this.#isReliedOn =
      (await finishesWithin(this.#bringsAnswers, FIRST_ANSWER_MS)) && (await this.#bringsAnswers)
    return this.#isReliedOn
  }

  close(): void {
    this.#isReliedOn = false
    this.#decide(false)
    void this.transport.close()
  }

  async #fetch(url: string | URL, init?: RequestInit): Promise<Response> {
    const response = await this.host.fetch(url, init)
    if (init?.method !== 'GET') return response
    if ([400, 404, 405].includes(response.status)) {
      this.close()
      if (this.#wasOpen && response.status !== 405) this.host.onExpired()
    }
    if (!response.ok) return response
    this.#wasOpen = true
    const { readable, writable } = new TransformStream()
    // The last events are still being parsed when the stream ends.
    const noteEnd = (): void => void setImmediate(() => this.#isReliedOn && this.host.onAnswersCut())
    response.body?.pipeTo(writable).then(noteEnd, noteEnd)
    return new Response(response.body && readable, response)
  }
}
