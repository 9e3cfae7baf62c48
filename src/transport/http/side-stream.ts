import type {
  FetchLike,
  StreamableHTTPClientTransport,
  StreamableHTTPClientTransportOptions,
} from '@modelcontextprotocol/client'
import { readEnvelopes } from '../../protocol/envelope.ts'
import { finishesWithin, reopenDelayMs } from '../../support/time.ts'
import { takeMessages } from './read-body.ts'
import { refuseFailure } from './sse-stream.ts'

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
  deliver(line: Buffer): void
  /** The server has refused to open the stream again, as it does when it no longer knows the session. */
  onRefused(): void
  /** The stream that brought the answers has ended, and some may be lost. */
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
  }

  get isReliedOn(): boolean {
    return this.#isReliedOn
  }

  /** For a session that is past its handshake. */
  async open(): Promise<void> {
    await this.transport.start()
    await this.transport.resumeStream('')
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
    if (init?.method !== 'GET') return withoutBody(response)
    const { status, ok, body } = response
    if (status === 405 || (!this.#wasOpen && (status === 400 || status === 404))) this.close()
    else if (!ok && this.#wasOpen) this.host.onRefused()
    if (!ok) return response
    this.#wasOpen = true
    const { readable, writable } = new TransformStream()
    // The last events are still being parsed when the stream ends.
    const noteEnd = (): void => void setImmediate(() => this.#isReliedOn && this.host.onAnswersCut())
    body?.pipeTo(writable).then(noteEnd, noteEnd)
    return takeMessages(new Response(body && readable, response), (line) => {
      if (readEnvelopes(line).envelopes.some(({ method }) => !method)) this.#decide(true)
      this.host.deliver(line)
    })
  }
}

/** For the response to a notification or a reply. Its body says nothing, and may never end. */
export async function withoutBody(response: Response): Promise<Response> {
  if (!(await refuseFailure(response)).ok) return response
  response.body?.pipeTo(new WritableStream()).catch(() => {
    // The connection was closed.
  })
  // The SDK opens the stream only after a 202.
  return new Response(null, { status: 202 })
}
