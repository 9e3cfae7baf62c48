import type { IncomingMessage, ServerResponse } from 'node:http'
import { HttpRefusal, readJsonBody, sendJson } from '../serve/http/messages.ts'
import { type AnyHandlers, dispatch } from './dispatch.ts'

export interface Site {
  kind: 'ui' | 'hub'
  handlers: AnyHandlers
  /** Throws unless the request may make this call. */
  authorize(request: IncomingMessage, call: string): void
}

/** The text of dist/builder.html. On disk, that may by now be the page of a later build. */
declare const BUILT_PAGE: string

const PRIVATE = {
  'cache-control': 'no-store',
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
}

/**
 * Serves the page at `/ui` (or `/`), and its calls at `/ui/CALL`. A browser sends no token when it navigates, so the
 * page holds no data and needs none. The caller has checked `Host` and `Origin`.
 */
export async function serveSite(
  site: Site,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const [found, call] = /^\/(?:ui(?:\/(\w+))?\/?)?(?:\?|$)/.exec(request.url ?? '') ?? []
  if (!found) throw new HttpRefusal(404, 'The page is at /ui.')
  const allow = call ? 'POST' : 'GET'
  if (request.method !== allow) throw new HttpRefusal(405, `Use ${allow}.`, { headers: { allow } })
  if (!call) return sendPage(site, response)

  site.authorize(request, call)
  const input = parseBody(await readJsonBody(request))
  const left = new AbortController()
  response.on('close', () => left.abort())
  const outcome = await dispatch(site.handlers, call, input, left.signal)
  sendJson(response, 'error' in outcome ? 400 : 200, Buffer.from(JSON.stringify(outcome)), PRIVATE)
}

/** The static file, told who serves it and allowed to call back. */
function sendPage({ kind }: Site, response: ServerResponse): void {
  const html = BUILT_PAGE.replace('data-host="file"', `data-host="${kind}"`).replace(
    "connect-src 'none'",
    "connect-src 'self'",
  )
  const policy = /"Content-Security-Policy" content="([^"]+)"/.exec(html)?.[1]
  response
    .writeHead(200, {
      ...PRIVATE,
      'content-type': 'text/html; charset=utf-8',
      'content-security-policy': `${policy}; frame-ancestors 'none'`,
    })
    .end(html)
}

function parseBody(body: Buffer): unknown {
  try {
    return JSON.parse(body.toString())
  } catch {
    throw new HttpRefusal(400, 'The body is not JSON.')
  }
}
