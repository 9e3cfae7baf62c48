import {
  type FetchLike,
  type JSONRPCMessage,
  type Middleware,
  SdkHttpError,
} from '@modelcontextprotocol/client'
import type { HttpLaunch } from '../../config/types.ts'
import { toLine } from '../../protocol/envelope.ts'
import { METHOD_NOT_FOUND, UNSUPPORTED_VERSION } from '../../protocol/error-codes.ts'
import { NoAnswer, SessionExpired } from '../../protocol/failures.ts'
import { paramHeaders } from '../../protocol/header-annotations.ts'
import { parseMessages } from '../../protocol/messages.ts'
import { META, metaOf } from '../../protocol/modern.ts'
import { isObject, type JsonObject, mapStrings } from '../../support/json.ts'
import type { Secrets } from '../../support/secrets.ts'
import { finishesWithin } from '../../support/time.ts'
import { Bearer } from '../auth/bearer.ts'
import { usesOAuth } from '../auth/credentials.ts'
import { userOf } from '../environment.ts'
import type { Transport } from '../transport.ts'
import { LOST_ANSWER } from './exchange.ts'
import { explain, REDIRECT_ADVICE } from './explain.ts'
import { createFetch } from './http-fetch.ts'
import { RemoteTransport } from './remote-transport.ts'

const GOODBYE_MS = 1000

/** A remote server, over Streamable HTTP or legacy SSE. */
export class HttpTransport implements Transport {
  #end!: (cause: string) => void
  readonly ended = new Promise<string>((resolve) => {
    this.#end = resolve
  })
  readonly #url: URL
  readonly #client = createFetch()
  readonly #remote: RemoteTransport
  /** A modern call takes its headers from its tool's schema. */
  readonly #schemas = new Map<unknown, unknown>()
  /** The requests under way. `close` ends a modern one's stream, and wakes what waits for it. */
  readonly #open = new Map<unknown, { abort?: AbortController; close(): void }>()
  /** HTTP keeps no order, so what must come first holds the rest back. */
  #barrier: Promise<unknown> = Promise.resolve()
  #deliver: (line: Buffer) => void = () => {}
  #fail: (id: unknown, failure: NoAnswer) => void = () => {}
  #isExpired = false

  /** `authorize` takes the place of the stored sign-in. */
  constructor(
    launch: HttpLaunch,
    private readonly secrets: Secrets,
    authorize?: Middleware,
  ) {
    const { url, headers } = withoutUserInfo(launch)
    // The SDK keeps redirects within the origin, but would let one from http to https pass.
    const withinOrigin: FetchLike = async (target, init) => {
      if (new URL(target).origin === url.origin) return this.#client.fetch(target, init)
      throw new NoAnswer(`${url.origin} moved. ${REDIRECT_ADVICE}`, false)
    }
    const fetch =
      authorize?.(withinOrigin) ??
      (usesOAuth(launch) ? new Bearer(launch, secrets, withinOrigin).fetch : withinOrigin)
    const onLost = (): void => this.#end(`${url.origin} closed its event stream`)
    this.#url = url
    this.#remote = new RemoteTransport({ url, headers, fetch, onLost }, launch.transport === 'sse')
    this.#remote.onmessage = (message) => this.#receive(message)
  }

  read(deliver: (line: Buffer) => void, fail: (id: unknown, failure: NoAnswer) => void): void {
    this.#deliver = deliver
    this.#fail = fail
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
      const isRequest = method !== undefined && id !== undefined
      const closed = isRequest && new Promise<void>((close) => this.#open.set(id, { abort, close }))
      // A reply never waits: the handshake itself may be waiting for it.
      const sent = (method ? this.#barrier : Promise.resolve()).then(() => this.#post(message, abort?.signal))
      if (method === 'initialize' || (isModern && method === 'tools/list' && this.#schemas.size === 0))
        this.#barrier = Promise.resolve(closed)
      else if (method === 'notifications/initialized') this.#barrier = sent
    }
  }

  causeOf(questionId: unknown): unknown {
    return this.#remote.causeOf(questionId)
  }

  holdsState(): boolean {
    return this.#remote.hasSession
  }

  async stop(): Promise<void> {
    // A server that misses the goodbye expires the session by itself.
    if (!this.#isExpired) await finishesWithin(this.#remote.terminateSession(), GOODBYE_MS).catch(() => false)
    await this.#remote.close()
    await this.#client.close()
  }

  async #post(message: JsonObject, requestSignal?: AbortSignal): Promise<void> {
    const { id, method, params } = message
    const call = method === 'tools/call' && requestSignal && isObject(params) ? params : undefined
    const headers = call && paramHeaders(this.#schemas.get(call.name), call.arguments)
    try {
      await this.#remote.send(message as JSONRPCMessage, { requestSignal, headers })
    } catch (error) {
      const failure = explain(error, this.#url, this.#remote.hasSession, this.secrets)
      this.#isExpired ||= failure instanceof SessionExpired
      const refusal = this.#isExpired ? undefined : this.#refusalIn(error, method)
      if (method === undefined || id === undefined) return
      if (refusal) this.#receive({ id, error: refusal })
      else if (this.#close(id)) this.#fail(id, failure)
    }
  }

  /** The JSON-RPC error that came with an HTTP status. A legacy server may refuse a probe without one. */
  #refusalIn(error: unknown, method: unknown): unknown {
    if (!(error instanceof SdkHttpError && [400, 404, 405].includes(error.status))) return undefined
    const [stated] = parseMessages(String(error.data.text))
    const isModern = isObject(stated?.error) && stated.error.code === UNSUPPORTED_VERSION
    if (method === 'server/discover' && !isModern)
      return { code: METHOD_NOT_FOUND, message: 'Method not found' }
    return isObject(stated?.error) ? mapStrings(stated.error, (text) => this.secrets.mask(text)) : undefined
  }

  #receive(message: JsonObject): void {
    const { id, method, result, error } = message
    if (!method && !this.#close(id)) return
    if (isObject(error) && error.code === LOST_ANSWER)
      return void this.#fail(id, new NoAnswer(this.secrets.mask(String(error.message)), true))
    if (isObject(result) && typeof result.protocolVersion === 'string')
      this.#remote.setProtocolVersion(result.protocolVersion)
    if (isObject(result) && Array.isArray(result.tools))
      for (const tool of result.tools.filter(isObject)) this.#schemas.set(tool.name, tool.inputSchema)
    this.#deliver(toLine(message))
  }

  #close(id: unknown): { abort?: AbortController } | undefined {
    const request = this.#open.get(id)
    this.#open.delete(id)
    request?.close()
    return request
  }
}

/** Fetch refuses a URL with a password in it, and quotes the URL when it does. */
function withoutUserInfo(launch: HttpLaunch): { url: URL; headers: Headers } {
  const url = new URL(launch.url)
  const headers = new Headers(launch.headers)
  const user = userOf(launch.url)
  if (user && !headers.has('authorization')) headers.set('authorization', `Basic ${user.basic}`)
  url.username = ''
  url.password = ''
  return { url, headers }
}
