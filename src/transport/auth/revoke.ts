import { type OAuthMetadata, selectClientAuthMethod } from '@modelcontextprotocol/client'
import type { OAuthLaunch, SignIn, Tokens } from './credentials.ts'
import { tokenFetch } from './token-fetch.ts'
import { clientOf } from './tokens.ts'

/** RFC 7009, which the SDK lacks. Does nothing where it is not offered. */
export async function revoke(launch: OAuthLaunch, signIn: SignIn, tokens: Tokens): Promise<void> {
  const metadata = signIn.authorizationServer as OAuthMetadata
  const endpoint = metadata.revocation_endpoint
  if (typeof endpoint !== 'string') return
  const client = clientOf(signIn, launch)
  const { client_id, client_secret = '' } = client
  const method = selectClientAuthMethod(
    client,
    metadata.revocation_endpoint_auth_methods_supported ??
      metadata.token_endpoint_auth_methods_supported ??
      [],
  )
  // A client may name itself in only one way.
  const isBasic = method === 'client_secret_basic'
  const headers = new Headers(
    isBasic ? { authorization: `Basic ${btoa(`${client_id}:${client_secret}`)}` } : {},
  )
  const send = async (token: string): Promise<void> => {
    const body = new URLSearchParams({
      token,
      ...(!isBasic && { client_id }),
      ...(method === 'client_secret_post' && { client_secret }),
    })
    const response = await tokenFetch(launch, client)(endpoint, { method: 'POST', headers, body })
    if (!response.ok) throw new Error(`it answered HTTP ${response.status}`)
    if ((await response.text()).includes('"ok":false')) throw new Error('it refused')
  }
  await send(tokens.refresh ?? tokens.access)
  if (tokens.refresh)
    await send(tokens.access).catch(() => {
      // Many end it with its refresh token, and then no longer know it.
    })
}
