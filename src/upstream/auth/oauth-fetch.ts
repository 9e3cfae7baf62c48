import type { FetchLike } from '@modelcontextprotocol/client'
import { fetch, type RequestInit } from 'undici'
import { messageOf } from '../../support/errors.ts'
import { rootCause } from '../failures.ts'
import { Router } from '../session/http-route.ts'
import type { OAuthLaunch } from './credentials.ts'
import { isSecure, whyOutOfReach } from './reach.ts'

const TIMEOUT_MS = 30_000
const MAX_ANSWER_BYTES = 2 ** 20

/**
 * The fetch for discovery, registration and tokens. It never has the entry's headers, and a link's end does not
 * cut it short, which could lose a rotated refresh token. It fails with a TypeError, as the SDK ignores others.
 */
export function oauthFetch(launch: OAuthLaunch): FetchLike {
  return async (input, init) => {
    const url = new URL(input)
    await assertWithinReach(url, launch)
    const router = new Router({ maxResponseSize: MAX_ANSWER_BYTES })
    try {
      const options = {
        ...init,
        redirect: 'manual',
        signal: AbortSignal.timeout(TIMEOUT_MS),
        dispatcher: router.to(url),
      }
      const response = await fetch(url, options as RequestInit)
      const { status, headers } = response
      return new Response((await response.text()) || undefined, { status, headers: [...headers] })
    } catch (error) {
      throw new TypeError(`the request to ${url.origin} failed (${messageOf(rootCause(error))})`)
    } finally {
      await router.close()
    }
  }
}

export async function assertWithinReach(url: URL, { url: server, oauth }: OAuthLaunch): Promise<void> {
  if (oauth.issuer && isSecure(url) && url.origin === new URL(oauth.issuer).origin) return
  const fault = await whyOutOfReach(url, new URL(server))
  if (fault) throw new TypeError(`the server points to ${url.protocol}//${url.host}, which ${fault}`)
}
