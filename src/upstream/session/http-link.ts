import { unescape as percentDecode } from 'node:querystring'
import { SdkHttpError, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import type { HttpLaunch } from '../../config/types.ts'
import { codeOf, messageOf } from '../../support/errors.ts'
import type { Secrets } from '../../support/secrets.ts'
import { oneLine } from '../../support/text.ts'
import { finishesWithin } from '../../support/time.ts'
import { NoAnswer, SessionExpired } from '../failures.ts'
import { createFetch } from './http-fetch.ts'
import { type Link, lostAnswer } from './link.ts'

const GOODBYE_MS = 1000
/** Failures that come before any byte of the request is sent. */
const NEVER_CONNECTED =
  /^(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(?:HOST|NET)UNREACH|UND_ERR_CONNECT_TIMEOUT)$|CERT/

/** Fails a request as soon as its stream ends for good. The SDK would wait for the timeout. */
class PromptTransport extends StreamableHTTPClientTransport {
  override send(...[message, options]: Parameters<StreamableHTTPClientTransport['send']>): Promise<void> {
    if (!('method' in message && 'id' in message) || options?.onRequestStreamEnd) {
      return super.send(message, options)
    }
    // The SDK ignores this for a request that has had its answer.
    const fail = (): void =>
      this.onmessage?.(lostAnswer(message.id, 'the connection closed before the answer'))
    return super.send(message, { ...options, onRequestStreamEnd: fail })
  }
}

export function httpLink(launch: HttpLaunch, secrets: Secrets): Link {
  const { url, headers } = withoutUserInfo(launch)
  const client = createFetch()
  let current: PromptTransport | undefined
  const kill = async (): Promise<void> => {
    await current?.close()
    await client.close()
  }
  return {
    kind: 'http',
    ended: new Promise(() => {}),
    holdsState: () => current?.sessionId !== undefined,
    lastOutput: () => '',
    explain: (error) => explain(error, url, current?.sessionId !== undefined, secrets),
    openTransport() {
      current = new PromptTransport(url, { requestInit: { headers }, fetch: client.fetch })
      return current
    },
    async stop() {
      // A server that misses the goodbye expires the session by itself.
      if (current) await finishesWithin(current.terminateSession(), GOODBYE_MS).catch(() => false)
      await kill()
    },
    kill,
  }
}

/** Fetch refuses a URL with a password in it, and quotes the URL when it does. */
function withoutUserInfo(launch: HttpLaunch): { url: URL; headers: Headers } {
  const url = new URL(launch.url)
  const headers = new Headers(launch.headers)
  if (url.username && !headers.has('authorization')) {
    const pair = percentDecode(`${url.username}:${url.password}`)
    headers.set('authorization', `Basic ${Buffer.from(pair).toString('base64')}`)
  }
  url.username = ''
  url.password = ''
  return { url, headers }
}

/** Names only the origin, since some services put their key in the path. */
function explain(error: unknown, url: URL, hasSession: boolean, secrets: Secrets): Error | undefined {
  if (error instanceof SdkHttpError) {
    const { status } = error
    const text = String(error.data.text ?? '')
    // The specification says 404. Many servers, server-everything among them, say 400.
    if (hasSession && (status === 404 || (status === 400 && /session/i.test(text)))) {
      return new SessionExpired(`${url.origin} no longer knows the session (HTTP ${status})`)
    }
    const body = oneLine(secrets.mask(text), 300)
    return new NoAnswer(
      `${url.origin} answered HTTP ${status}${body && ` (${body})`}${advice(status)}`,
      status >= 500,
    )
  }
  const cause = rootCause(error)
  if (cause === error && !(error instanceof TypeError)) return undefined
  const detail = messageOf(cause) || String(codeOf(cause))
  return NEVER_CONNECTED.test(String(codeOf(cause)))
    ? new NoAnswer(`cannot reach ${url.origin} (${detail}). Check the url, and that the server is up`, false)
    : new NoAnswer(`the connection to ${url.origin} failed (${detail})`, true)
}

function advice(status: number): string {
  if (status === 401 || status === 403) return '. Check the credentials in its headers'
  if (status === 404 || status === 405)
    return '. The URL is wrong: correct url to its Streamable HTTP endpoint'
  if (status >= 300 && status < 400)
    return '. A redirect to another origin is not followed: set url to its target'
  return ''
}

function rootCause(error: unknown): unknown {
  return error instanceof Error && error.cause ? rootCause(error.cause) : error
}
