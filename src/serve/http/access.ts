import { timingSafeEqual } from 'node:crypto'
import type { IncomingMessage } from 'node:http'
import { HttpRefusal } from './messages.ts'

const LOOPBACK = /^(?:localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i

/** A web page can reach a loopback port, directly or by rebinding its own name to it. */
export function checkOrigin({ headers: { host = '', origin } }: IncomingMessage): void {
  const own = LOOPBACK.exec(host)
  if (!own) throw new HttpRefusal(403, 'The Host header must be localhost, 127.0.0.1 or [::1].')
  const from = origin?.startsWith('http://') ? LOOPBACK.exec(origin.slice('http://'.length)) : undefined
  if (origin !== undefined && (!from || from[1] !== own[1])) {
    throw new HttpRefusal(403, 'Requests from another origin are not accepted.')
  }
}

export function checkToken({ headers }: IncomingMessage, token: string, whereFrom: string): void {
  const given = Buffer.from(/^Bearer +(.*)$/i.exec(headers.authorization ?? '')?.[1] ?? '')
  const expected = Buffer.from(token)
  if (given.length === expected.length && timingSafeEqual(given, expected)) return
  throw new HttpRefusal(401, `Send "Authorization: Bearer TOKEN", with the token ${whereFrom}.`, {
    headers: { 'www-authenticate': 'Bearer realm="lazy-mcp"' },
  })
}
