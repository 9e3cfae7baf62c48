import { SdkHttpError } from '@modelcontextprotocol/client'
import { tryParseExact } from '../../protocol/digits.ts'
import { NoAnswer, rootCause, SessionExpired } from '../../protocol/failures.ts'
import { codeOf, messageOf } from '../../support/errors.ts'
import { isObject } from '../../support/json.ts'
import type { Secrets } from '../../support/secrets.ts'
import { formatDuration } from '../../support/text.ts'

/** Any other status may have come from the tool itself. */
const REFUSED_UNREAD = [401, 403, 404, 405, 406, 407, 410, 413, 415, 429]
/** Failures that come before any byte of the request is sent. */
const NEVER_CONNECTED =
  /^(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(?:HOST|NET)UNREACH|UND_ERR_CONNECT_TIMEOUT)$|CERT/
const PROXY_REFUSED = /^Proxy (?:response|Authentication)/
export const REDIRECT_ADVICE = 'A redirect to another origin is not followed: set url to its target'

/** A status in the place of an answer. The SDK's own error loses the headers. */
export class HttpFailure extends Error {
  constructor(
    readonly status: number,
    readonly text: string,
    readonly retryAfterMs?: number,
  ) {
    super(`HTTP ${status}`)
  }

  /** Such a body shows that the request got past any limiter, and perhaps to its tool. */
  answers(id: unknown): boolean {
    const body = tryParseExact(this.text)
    return id !== undefined && isObject(body) && body.id === id
  }

  static async of(response: Response): Promise<HttpFailure> {
    const { status, headers } = response
    const after = headers.get('retry-after')?.trim() ?? ''
    const waitMs = /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now()
    const text = (await response.text().catch(() => '')) || (headers.get('www-authenticate') ?? '')
    return new HttpFailure(status, text, Number.isNaN(waitMs) ? undefined : Math.max(0, waitMs))
  }
}

/** Puts an error of the SDK or of fetch into our terms. It names only the origin, as a path may hold a key. */
export function explain(
  error: unknown,
  url: URL,
  hasSession: boolean,
  secrets: Secrets,
  id?: unknown,
): NoAnswer {
  if (error instanceof SdkHttpError || error instanceof HttpFailure) {
    const { status } = error
    const { text, retryAfterMs } = error instanceof HttpFailure ? error : new HttpFailure(status, '')
    if (hasSession && status === 404)
      return new SessionExpired(`${url.origin} no longer knows the session (HTTP ${status})`)
    const body = secrets.excerpt(text)
    const isPassedOn = status === 429 && error instanceof HttpFailure && error.answers(id)
    const wait = retryAfterMs ? `, and asks to wait ${formatDuration(retryAfterMs)}` : ''
    return new NoAnswer(
      `${url.origin} answered HTTP ${status}${body && ` (${body})`}${wait}${advice(status)}`,
      !(status < 400 || REFUSED_UNREAD.includes(status)) || isPassedOn,
      status,
      retryAfterMs,
    )
  }
  const cause = rootCause(error)
  if (cause instanceof NoAnswer) return cause
  if (cause === error && !(error instanceof TypeError)) return new NoAnswer(messageOf(error), true)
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
