import { InsufficientScopeError, SdkHttpError } from '@modelcontextprotocol/client'
import { brokenAnswer, NoAnswer, rootCause, SessionExpired } from '../../protocol/failures.ts'
import { codeOf, messageOf } from '../../support/errors.ts'
import type { Secrets } from '../../support/secrets.ts'
import { oneLine } from '../../support/text.ts'

/** A call is repeated on these words, so a tool's own talk of sessions must not match. */
const UNKNOWN_SESSION =
  /(?:^|"|: )(?:(?:no valid|invalid(?: or missing)?|unknown) (?:mcp[- ])?session[- ]id|server not initialized)\b/i
/** Any other status may have come from the tool itself. */
const REFUSED_UNREAD = [401, 403, 404, 405, 406, 407, 413, 415, 429]
/** Failures that come before any byte of the request is sent. */
const NEVER_CONNECTED =
  /^(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(?:HOST|NET)UNREACH|UND_ERR_CONNECT_TIMEOUT)$|CERT/
const PROXY_REFUSED = /^Proxy (?:response|Authentication)/
export const REDIRECT_ADVICE = 'A redirect to another origin is not followed: set url to its target'

/** Puts an error of the SDK or of fetch into our terms. It names only the origin, as a path may hold a key. */
export function explain(error: unknown, url: URL, hasSession: boolean, secrets: Secrets): NoAnswer {
  if (error instanceof SdkHttpError) {
    const { status } = error
    const text = String(error.data.text ?? '')
    // The specification says 404. Many servers, server-everything among them, say 400.
    if (hasSession && (status === 404 || (status === 400 && UNKNOWN_SESSION.test(text)))) {
      return new SessionExpired(`${url.origin} no longer knows the session (HTTP ${status})`)
    }
    const body = oneLine(secrets.mask(text), 300)
    return new NoAnswer(
      `${url.origin} answered HTTP ${status}${body && ` (${body})`}${advice(status)}`,
      !(status < 400 || REFUSED_UNREAD.includes(status)),
      status,
    )
  }
  if (error instanceof InsufficientScopeError)
    return new NoAnswer(`${url.origin} answered HTTP 403 (${error.message})${advice(403)}`, false)
  const cause = rootCause(error)
  if (cause instanceof NoAnswer) return cause
  if (cause instanceof Error && ['ZodError', 'SyntaxError'].includes(cause.name)) return brokenAnswer()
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
