import type { FetchLike } from '@modelcontextprotocol/client'
import { type Response as Answer, fetch, type RequestInit } from 'undici'
import { rootCause } from '../../protocol/failures.ts'
import { messageOf } from '../../support/errors.ts'
import { Router } from '../http/http-route.ts'
import { asPlainJson } from './answers.ts'
import type { OAuthLaunch } from './credentials.ts'
import { isSecure, whyOutOfReach } from './reach.ts'

const TIMEOUT_MS = 30_000
const MAX_ANSWER_BYTES = 2 ** 20

/**
 * The fetch for discovery, registration and tokens. It never has the entry's headers, and a link's end does not
 * cut it short, which could lose a rotated refresh token. It fails with a TypeError, as fetch does.
 */
export function oauthFetch(launch: OAuthLaunch): FetchLike {
  return async (input, init) => {
    const url = new URL(input)
    await assertWithinReach(url, launch)
    const router = new Router({})
    try {
      const options = {
        ...init,
        redirect: 'manual',
        signal: AbortSignal.timeout(TIMEOUT_MS),
        dispatcher: router.to(url),
      }
      const response = await fetch(url, options as RequestInit)
      const { status, headers } = response
      const text = await readText(response)
      return new Response((response.ok ? asPlainJson(text) : text) || undefined, {
        status,
        headers: [...headers],
      })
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

/** The limit counts what a compressed answer grows to. */
async function readText({ body }: Answer): Promise<string> {
  const chunks: Uint8Array[] = []
  let size = 0
  for await (const chunk of body ?? []) {
    size += chunk.length
    if (size > MAX_ANSWER_BYTES) throw new Error('its answer is over the limit of 1 MiB')
    chunks.push(chunk)
  }
  return new TextDecoder().decode(Buffer.concat(chunks))
}
