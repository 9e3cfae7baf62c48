import { type JSONRPCMessage, SdkHttpError, type Transport } from '@modelcontextprotocol/client'
import type { HttpLaunch } from '../../config/types.ts'
import { messageOf } from '../../support/errors.ts'
import { isObject, type JsonObject, mapStrings } from '../../support/json.ts'
import type { Secrets } from '../../support/secrets.ts'
import { toLine } from '../../wire/envelope.ts'
import { INTERNAL_ERROR, METHOD_NOT_FOUND } from '../../wire/error-codes.ts'
import { parseMessages } from '../../wire/messages.ts'
import { META, metaOf } from '../../wire/modern.ts'
import type { ServerChannel } from '../channel.ts'
import { NoAnswer, SessionExpired } from '../failures.ts'
import { paramHeaders } from './header-annotations.ts'
import { httpLink } from './http-link.ts'
import { type Link, LOST_ANSWER } from './link.ts'

/** What a new session must be told, when the server has forgotten ours. */
const OPENING = /^(?:initialize|notifications\/initialized|logging\/setLevel|resources\/(?:un)?subscribe)$/
const REPLAY_ID = 'lazy-mcp-reopen'

interface Open {
  method?: unknown
  abort?: AbortController
  /** Wakes those that wait for the answer. */
  answered(): void
}

/** A remote server as a channel of lines, for a relay. */
export class HttpChannel implements ServerChannel {
  #fail!: (cause: string) => void
  readonly ended = new Promise<string>((resolve) => {
    this.#fail = resolve
  })
  readonly #link: Link
  readonly #opening: JsonObject[] = []
  readonly #schemas = new Map<unknown, unknown>()
  /** The requests under way. */
  readonly #open = new Map<unknown, Open>()
  #deliver: (line: Buffer) => void = () => {}
  #transport: Promise<Transport>
  /** HTTP keeps no order, so what must come first holds the rest back. */
  #barrier: Promise<unknown> = Promise.resolve()

  constructor(
    launch: HttpLaunch,
    private readonly secrets: Secrets,
  ) {
    this.#link = httpLink(launch, secrets)
    this.#transport = this.#connect([])
    void this.#link.ended.then(this.#fail)
  }

  read(deliver: (line: Buffer) => void): void {
    this.#deliver = deliver
  }

  send(line: Buffer): void {
    for (const message of parseMessages(line.toString())) {
      const { id, method, params } = message
      const isModern = META.version in metaOf(params)
      const cancelled =
        method === 'notifications/cancelled' && isObject(params) ? this.#close(params.requestId) : undefined
      // In the modern era, closing the stream is the cancellation.
      if (cancelled?.abort) return void cancelled.abort.abort()
      const abort = isModern ? new AbortController() : undefined
      const answered =
        method &&
        id !== undefined &&
        new Promise<void>((answered) => this.#open.set(id, { method, abort, answered }))
      // A reply never waits: the handshake itself may be waiting for it.
      const sent = (method ? this.#barrier : Promise.resolve()).then(() => this.#post(message, abort?.signal))
      // A modern call needs its tool's schema for its headers.
      if (method === 'initialize' || (isModern && method === 'tools/list'))
        this.#barrier = Promise.resolve(answered)
      else if (method === 'notifications/initialized') this.#barrier = sent
    }
  }

  holdsState(): boolean {
    return this.#link.holdsState()
  }

  noteStray(): void {}

  lastOutput(): string {
    return ''
  }

  stop(): Promise<void> {
    return this.#link.stop()
  }

  kill(): Promise<void> {
    return this.#link.kill()
  }

  async #post(message: JsonObject, requestSignal?: AbortSignal, isRepeat = false): Promise<void> {
    const used = this.#transport
    try {
      await (await used).send(message as JSONRPCMessage, {
        requestSignal,
        headers: this.#headersFor(message),
      })
      if (OPENING.test(String(message.method))) this.#opening.push(message)
    } catch (error) {
      const failure = this.#link.explain(error) ?? error
      const wasRefused =
        failure instanceof SessionExpired || (used !== this.#transport && statusOf(error) < 500)
      if (!wasRefused || isRepeat) return this.#report(message, error, failure)
      if (used === this.#transport) this.#transport = this.#connect(this.#opening)
      const isCancelled = message.method && 'id' in message && !this.#open.has(message.id)
      if (!isCancelled) await this.#post(message, requestSignal, true)
    }
  }

  async #connect(opening: JsonObject[]): Promise<Transport> {
    const transport = this.#link.openTransport()
    transport.onmessage = (message) => this.#receive(message, transport)
    await transport.start()
    for (const message of opening) {
      const answered =
        'id' in message && new Promise<void>((answered) => this.#open.set(REPLAY_ID, { answered }))
      await transport.send((answered ? { ...message, id: REPLAY_ID } : message) as JSONRPCMessage)
      await answered
    }
    return transport
  }

  #receive(message: JsonObject, transport?: Transport): void {
    const { id, method, result, error } = message
    const request = method ? undefined : this.#close(id)
    if (!method && !request) return
    if (isObject(result) && typeof result.protocolVersion === 'string')
      transport?.setProtocolVersion?.(result.protocolVersion)
    if (isObject(result) && Array.isArray(result.tools)) {
      for (const tool of result.tools.filter(isObject)) this.#schemas.set(tool.name, tool.inputSchema)
    }
    const loss = isObject(error) && error.code === LOST_ANSWER && this.secrets.mask(`${error.message}`)
    // The relay would take an error for what the server offers.
    if (loss && request?.method === 'initialize') this.#fail(loss)
    else if (id !== REPLAY_ID) this.#deliver(toLine(loss ? failed(id, loss, true) : message))
  }

  #close(id: unknown): Open | undefined {
    const request = this.#open.get(id)
    this.#open.delete(id)
    request?.answered()
    return request
  }

  #report({ id, method }: JsonObject, error: unknown, failure: unknown): void {
    const cause = this.secrets.mask(messageOf(failure))
    const [stated] = error instanceof SdkHttpError ? parseMessages(String(error.data.text)) : []
    const isRefusal = [400, 404, 405].includes(statusOf(error))
    // Any answer to a greeting changes the catalog, so a server that is merely down must not seem to have given one.
    const isGreeting = method === 'server/discover' || method === 'initialize'
    if ((isGreeting && !isRefusal) || failure instanceof SessionExpired) this.#fail(cause)
    else if (method === 'server/discover')
      this.#receive({ id, error: { code: METHOD_NOT_FOUND, message: 'Method not found' } })
    else if (isRefusal && stated?.error && method)
      this.#receive({ id, error: mapStrings(stated.error, (text) => this.secrets.mask(text)) })
    else if (method) this.#receive(failed(id, cause, !(failure instanceof NoAnswer) || failure.mayHaveRun))
    // A session that could not be opened again is over. The next request starts afresh.
    this.#transport.catch(() => this.#fail(cause))
  }

  #headersFor({ method, params }: JsonObject): Record<string, string> | undefined {
    if (method !== 'tools/call' || !isObject(params) || !(META.version in metaOf(params))) return undefined
    return paramHeaders(this.#schemas.get(params.name), params.arguments)
  }
}

function statusOf(error: unknown): number {
  return error instanceof SdkHttpError ? error.status : Number.NaN
}

function failed(id: unknown, cause: string, mayHaveRun: boolean): JsonObject {
  const fate = mayHaveRun ? 'The request may have run, and was not repeated.' : 'Nothing ran.'
  return { id, error: { code: INTERNAL_ERROR, message: `lazy-mcp: ${cause}. ${fate}` } }
}
