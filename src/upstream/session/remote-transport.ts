import {
  type JSONRPCMessage,
  SdkHttpError,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client'
import { finishesWithin } from '../../support/time.ts'
import { METHOD_NOT_FOUND } from '../../wire/error-codes.ts'
import { SignInNeeded } from '../failures.ts'
import { lostAnswer } from './link.ts'
import { SseStream, type Wiring } from './sse-stream.ts'

type SendOptions = Parameters<StreamableHTTPClientTransport['send']>[1]

/** A Streamable HTTP server may open a stream on GET too, and never name an address on it. */
const FALLBACK_MS = 5000

/** Streamable HTTP, or legacy SSE when it is configured or the server refuses `initialize` as such a server would. */
export class RemoteTransport extends StreamableHTTPClientTransport {
  #sse?: SseStream
  #isOnSse = false

  constructor(
    private readonly wiring: Wiring,
    private readonly isSseOnly: boolean,
  ) {
    super(wiring.url, { requestInit: { headers: wiring.headers }, fetch: wiring.fetch })
  }

  get hasSession(): boolean {
    return this.#isOnSse || this.sessionId !== undefined
  }

  override async send(message: JSONRPCMessage, options?: SendOptions): Promise<void> {
    if (this.isSseOnly || this.#isOnSse) return this.#sendOnSse(message)
    if (!('method' in message && 'id' in message)) return super.send(message, options)
    // Fails a request as soon as its stream ends for good. The SDK would wait for the timeout.
    // It ignores this for a request that has had its answer.
    const fail = (): void =>
      this.onmessage?.(lostAnswer(message.id, 'the connection closed before the answer'))
    try {
      await super.send(message, { ...options, onRequestStreamEnd: options?.onRequestStreamEnd ?? fail })
    } catch (error) {
      if (message.method !== 'initialize' || !suggestsSse(error) || !(await this.#speaksSse())) throw error
      await this.#sendOnSse(message)
    }
  }

  override setProtocolVersion(version: string): void {
    super.setProtocolVersion(version)
    this.#sse?.transport.setProtocolVersion(version)
  }

  override async close(): Promise<void> {
    await this.#sse?.transport.close()
    await super.close()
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
