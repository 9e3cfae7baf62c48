import { once } from 'node:events'
import type { FetchLike, JSONRPCMessage, Middleware } from '@modelcontextprotocol/client'
import type { HttpLaunch } from '../../config/types.ts'
import { tryParseExact } from '../../protocol/digits.ts'
import { type Envelope, type Id, paramsOf, readEnvelopes, toLine } from '../../protocol/envelope.ts'
import { METHOD_NOT_FOUND, UNSUPPORTED_VERSION } from '../../protocol/error-codes.ts'
import { ABOUT_SESSION, NoAnswer, SessionExpired } from '../../protocol/failures.ts'
import { paramHeaders } from '../../protocol/header-annotations.ts'
import { META, metaOf } from '../../protocol/modern.ts'
import { isObject, type JsonObject, mapStrings } from '../../support/json.ts'
import type { Secrets } from '../../support/secrets.ts'
import { finishesWithin } from '../../support/time.ts'
import { Bearer } from '../auth/bearer.ts'
import { usesOAuth } from '../auth/credentials.ts'
import { userOf } from '../environment.ts'
import type { Receiver, Transport } from '../transport.ts'
import { explain, HttpFailure, REDIRECT_ADVICE } from './explain.ts'
import { createFetch } from './http-fetch.ts'
import { RemoteTransport } from './remote-transport.ts'
import { withRetries } from './retry.ts'

const GOODBYE_MS = 1000

/** A remote server, over Streamable HTTP or legacy SSE. */
export class HttpTransport implements Transport {
  #end!: (cause: string) => void
  readonly ended = new Promise<string>((resolve) => {
    this.#end = resolve
  })
  readonly #url: URL
  readonly #client: ReturnType<typeof createFetch>
  readonly #remote: RemoteTransport
  /** A modern call takes its headers from its tool's schema. */
  readonly #schemas = new Map<unknown, unknown>()
  /** The requests under way. Each signal aborts when its request is over. */
  readonly #open = new Map<unknown, { over: AbortController; isModern: boolean }>()
  /** HTTP keeps no order, so what must come first holds the rest back. */
  #barrier: Promise<unknown> = Promise.resolve()
  #receiver?: Receiver
  /** The modern request whose stream was last closed, which is all the cancellation that it needs. */
  #closed?: Id
  #isExpired = false
  readonly #stopped = new AbortController()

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
    const wiring = {
      url,
      headers,
      fetch,
      deliver: (line: Buffer, within?: unknown) => this.#receiver?.deliver(line, within),
      doubt: () => this.#receiver?.doubt(),
      excerpt: (line: Buffer) => secrets.excerpt(line),
      onLost: () => this.#end(`${url.origin} closed its event stream`),
    }
    this.#url = url
    this.#client = createFetch(secrets)
    this.#remote = new RemoteTransport(wiring, launch.transport === 'sse')
  }

  read(receiver: Receiver): void {
    this.#receiver = receiver
  }

  send(line: Buffer): void {
    for (const message of readEnvelopes(line).envelopes) {
      const { id, method } = message
      const params = paramsOf(message)
      if (method === 'notifications/cancelled' && params.requestId === this.#closed) continue
      const isModern = META.version in metaOf(params)
      const over = method !== undefined && id !== undefined ? new AbortController() : undefined
      if (over) this.#open.set(id, { over, isModern })
      const isModernCall = isModern && method === 'tools/call'
      const post = (): Promise<void> =>
        this.#post(
          message,
          over?.signal,
          isModernCall ? paramHeaders(this.#schemas.get(params.name), params.arguments) : undefined,
        )
      // A reply never waits: the handshake itself may be waiting for it.
      const sent = (method ? this.#barrier : Promise.resolve()).then(post)
      if (
        over &&
        (method === 'initialize' || (isModern && method === 'tools/list' && this.#schemas.size === 0))
      )
        this.#barrier = once(over.signal, 'abort')
      else if (method === 'notifications/initialized') this.#barrier = sent
    }
  }

  noteOver(id: Id, answer?: Envelope): void {
    const request = this.#open.get(id)
    const { protocolVersion, tools } = isObject(answer?.body.result) ? answer.body.result : ({} as JsonObject)
    if (typeof protocolVersion === 'string') this.#remote.setProtocolVersion(protocolVersion)
    for (const tool of Array.isArray(tools) ? tools.filter(isObject) : [])
      this.#schemas.set(tool.name, tool.inputSchema)
    const isCut = request?.isModern === true && !answer
    if (isCut) this.#closed = id
    this.#open.delete(id)
    this.#remote.settle(id, isCut)
    request?.over.abort()
  }

  holdsState(): boolean {
    return this.#remote.hasSession
  }

  suspend(): boolean {
    return this.#remote.suspend()
  }

  async stop(): Promise<void> {
    this.#stopped.abort()
    // A server that misses the goodbye expires the session by itself.
    if (!this.#isExpired) await finishesWithin(this.#remote.terminateSession(), GOODBYE_MS).catch(() => false)
    await this.#remote.close()
    await this.#client.close()
  }

  async #post(message: Envelope, over?: AbortSignal, headers?: Record<string, string>): Promise<void> {
    const { id, method, body } = message
    try {
      await withRetries(message, over ?? this.#stopped.signal, () =>
        this.#remote.send(body as JSONRPCMessage, headers),
      )
    } catch (error) {
      if (over?.aborted) return
      const failure = explain(error, this.#url, this.#remote.hasSession, this.secrets, id)
      this.#isExpired ||= failure instanceof SessionExpired
      const refusal = this.#isExpired ? undefined : this.#refusalIn(error, method)
      if (over && refusal) this.#receiver?.deliver(toLine({ id, error: refusal }), id)
      else if (over) this.#receiver?.fail(id, failure)
    }
  }

  /** The JSON-RPC error that came with an HTTP status. A legacy server may refuse a probe without one. */
  #refusalIn(error: unknown, method: unknown): unknown {
    if (!(error instanceof HttpFailure && [400, 404, 405].includes(error.status))) return undefined
    const body = tryParseExact(error.text)
    const stated = isObject(body) && isObject(body.error) && 'code' in body.error ? body.error : undefined
    if (method === 'server/discover' && stated?.code !== UNSUPPORTED_VERSION)
      return { code: METHOD_NOT_FOUND, message: 'Method not found' }
    // One about the session is for us to look into.
    if (!stated || (this.#remote.hasSession && ABOUT_SESSION.test(error.text))) return undefined
    return mapStrings(stated, (text) => this.secrets.mask(text))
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
