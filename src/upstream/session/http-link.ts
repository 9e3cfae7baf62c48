import {
  type FetchLike,
  InsufficientScopeError,
  type Middleware,
  SdkHttpError,
} from '@modelcontextprotocol/client'
import type { HttpLaunch } from '../../config/types.ts'
import { codeOf, messageOf } from '../../support/errors.ts'
import type { Secrets } from '../../support/secrets.ts'
import { oneLine } from '../../support/text.ts'
import { finishesWithin } from '../../support/time.ts'
import { METHOD_NOT_FOUND } from '../../wire/error-codes.ts'
import { parseMessages } from '../../wire/messages.ts'
import { Bearer } from '../auth/bearer.ts'
import { usesOAuth } from '../auth/credentials.ts'
import { userOf } from '../environment.ts'
import { NoAnswer, Refusal, rootCause, SessionExpired } from '../failures.ts'
import { createFetch } from './http-fetch.ts'
import type { Link } from './link.ts'
import { RemoteTransport } from './remote-transport.ts'

/** A call is repeated on these words, so a tool's own talk of sessions must not match. */
const UNKNOWN_SESSION =
  /(?:^|"|: )(?:(?:no valid|invalid(?: or missing)?|unknown) (?:mcp[- ])?session[- ]id|server not initialized)\b/i
/** Any other status may have come from the tool itself. */
const REFUSED_UNREAD = [401, 403, 404, 405, 406, 407, 413, 415, 429]
const GOODBYE_MS = 1000
/** Failures that come before any byte of the request is sent. */
const NEVER_CONNECTED =
  /^(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(?:HOST|NET)UNREACH|UND_ERR_CONNECT_TIMEOUT)$|CERT/
const PROXY_REFUSED = /^Proxy (?:response|Authentication)/
const REDIRECT_ADVICE = 'A redirect to another origin is not followed: set url to its target'

/** `authorize` takes the place of the stored sign-in. */
export function httpLink(launch: HttpLaunch, secrets: Secrets, authorize?: Middleware): Link {
  const { url, headers } = withoutUserInfo(launch)
  const client = createFetch()
  // The SDK keeps redirects within the origin, but would let one from http to https pass.
  const withinOrigin: FetchLike = async (target, init) => {
    if (new URL(target).origin === url.origin) return client.fetch(target, init)
    throw new NoAnswer(`${url.origin} moved. ${REDIRECT_ADVICE}`, false)
  }
  const fetch =
    authorize?.(withinOrigin) ??
    (usesOAuth(launch) ? new Bearer(launch, secrets, withinOrigin).fetch : withinOrigin)
  let current: RemoteTransport | undefined
  let end: (cause: string) => void
  const kill = async (): Promise<void> => {
    await current?.close()
    await client.close()
  }
  return {
    kind: 'http',
    ended: new Promise((resolve) => {
      end = resolve
    }),
    holdsState: () => current?.hasSession === true,
    lastOutput: () => '',
    causeOf: (question) => current?.causeOf(question),
    explain: (error) => explain(error, url, current?.hasSession === true, secrets),
    openTransport() {
      const onLost = (): void => {
        if (current === transport) end(`${url.origin} closed its event stream`)
        void transport.close()
      }
      const transport = new RemoteTransport({ url, headers, fetch, onLost }, launch.transport === 'sse')
      current?.stopListening()
      current = transport
      return transport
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
  const user = userOf(launch.url)
  if (user && !headers.has('authorization')) headers.set('authorization', `Basic ${user.basic}`)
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
    if (hasSession && (status === 404 || (status === 400 && UNKNOWN_SESSION.test(text)))) {
      return new SessionExpired(`${url.origin} no longer knows the session (HTTP ${status})`)
    }
    // A modern server says this of a method that it lacks.
    if (status === 404 && codeOf(parseMessages(text)[0]?.error) === METHOD_NOT_FOUND)
      return new Refusal(METHOD_NOT_FOUND, 'Method not found')
    const body = oneLine(secrets.mask(text), 300)
    return new NoAnswer(
      `${url.origin} answered HTTP ${status}${body && ` (${body})`}${advice(status)}`,
      !(status < 400 || REFUSED_UNREAD.includes(status)),
    )
  }
  if (error instanceof InsufficientScopeError)
    return new NoAnswer(`${url.origin} answered HTTP 403 (${error.message})${advice(403)}`, false)
  const cause = rootCause(error)
  if (cause instanceof NoAnswer || cause instanceof SessionExpired) return cause
  if (cause instanceof Error && ['ZodError', 'SyntaxError'].includes(cause.name))
    return new NoAnswer('its answer was not valid JSON-RPC', true)
  if (cause === error && !(error instanceof TypeError)) return undefined
  const detail = messageOf(cause) || String(codeOf(cause))
  if (PROXY_REFUSED.test(detail))
    return new NoAnswer(`the proxy refused the way to ${url.origin} (${detail})`, false)
  return NEVER_CONNECTED.test(String(codeOf(cause)))
    ? new NoAnswer(`cannot reach ${url.origin} (${detail}). Check the url, and that the server is up`, false)
    : new NoAnswer(`the connection to ${url.origin} failed (${detail})`, true)
}

function advice(status: number): string {
  if (status === 401 || status === 403) return '. Check the credentials in its headers'
  if (status === 404 || status === 405)
    return '. The URL is wrong: correct url to its MCP endpoint, and check transport'
  if (status >= 300 && status < 400) return `. ${REDIRECT_ADVICE}`
  return ''
}
