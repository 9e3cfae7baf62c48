import type { FetchLike, OAuthClientInformationMixed } from '@modelcontextprotocol/client'
import type { OAuthLaunch } from './credentials.ts'
import { oauthFetch } from './oauth-fetch.ts'

const CLIENT_REFUSED =
  /invalid_client|incorrect_client_credentials|bad_client_secret|(?:missing|required).{0,30}client_id|client_id.{0,30}(?:missing|required)/i

/**
 * The fetch for a token request. Providers often want a client's secret in another form than they declare, so after
 * a refusal of the client, which spends no code or token, the others are tried.
 */
export function tokenFetch(
  launch: OAuthLaunch,
  { client_id, client_secret }: OAuthClientInformationMixed,
): FetchLike {
  const fetch = oauthFetch(launch)
  return async (url, init) => {
    const first = await fetch(url, init)
    if (!client_secret || !(await isClientRefused(first))) return first
    for (const isBasic of [false, true]) {
      const headers = new Headers(init?.headers)
      const body = new URLSearchParams(init?.body as URLSearchParams)
      if (!isBasic && body.has('client_secret')) continue
      body.set('client_id', client_id)
      if (isBasic) {
        body.delete('client_secret')
        // RFC 6749 has both parts encoded first, which the SDK leaves out.
        headers.set(
          'authorization',
          `Basic ${btoa([client_id, client_secret].map(encodeURIComponent).join(':'))}`,
        )
      } else {
        body.set('client_secret', client_secret)
        headers.delete('authorization')
      }
      const response = await fetch(url, { ...init, headers, body })
      if (!(await isClientRefused(response))) return response
    }
    return first
  }
}

async function isClientRefused(response: Response): Promise<boolean> {
  const text = await response.clone().text()
  return response.status < 500 && !text.includes('"access_token":') && CLIENT_REFUSED.test(text)
}
