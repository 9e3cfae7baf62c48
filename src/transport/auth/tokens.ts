import {
  type OAuthClientInformationMixed,
  OAuthError,
  OAuthErrorCode,
  type OAuthMetadata,
  type OAuthTokens,
  refreshAuthorization,
  selectClientAuthMethod,
} from '@modelcontextprotocol/client'
import { messageOf } from '../../support/errors.ts'
import { logToStderr } from '../../support/product.ts'
import type { Secrets } from '../../support/secrets.ts'
import { oneLine } from '../../support/text.ts'
import {
  type Credentials,
  credentialsFile,
  type OAuthLaunch,
  type SignIn,
  type Tokens,
} from './credentials.ts'
import { oauthFetch } from './oauth-fetch.ts'
import { addSettings, refusesResource } from './settings-advice.ts'
import { tokenFetch } from './token-fetch.ts'
import { checkRoom } from './unsaved.ts'
import { updateCredentials } from './update.ts'

const RENEW_EARLY_MS = 30_000

export function toTokens({ access_token, refresh_token, expires_in }: OAuthTokens): Tokens {
  // Fetch would quote a header value that it refuses.
  if (!/^[\x21-\x7e]+$/.test(access_token)) throw new Error('the access token is not one that HTTP can send')
  const lifeMs = (expires_in ?? 0) * 1000
  const renewAt = lifeMs > 0 ? Date.now() + Math.max(lifeMs / 2, lifeMs - RENEW_EARLY_MS) : undefined
  return { access: access_token, refresh: refresh_token, renewAt }
}

export function hideSignIn({ tokens, client }: Pick<SignIn, 'tokens' | 'client'>, secrets: Secrets): void {
  secrets.addFetched('access token', tokens?.access ?? '')
  secrets.addFetched('refresh token', tokens?.refresh ?? '')
  secrets.addCertain('client secret', client.client_secret ?? '')
}

/** An authorization server's error as one line. It may quote what we sent. */
export function describeFailure(error: unknown, secrets: Secrets): string {
  const code = error instanceof OAuthError && error.code !== error.message ? `${error.code}: ` : ''
  // The SDK's check of an answer fails with pages of JSON.
  const field = (error as { issues?: { path: unknown[] }[] } | undefined)?.issues?.[0]?.path.join('.')
  const text = field
    ? `its answer has no valid ${field}`
    : messageOf(error).replace(/Invalid OAuth error response:.*?Raw body: /s, '')
  const cause = oneLine(secrets.mask(code + text), error instanceof OAuthError ? 400 : 1000).replace(
    /\.$/,
    '',
  )
  if (!(error instanceof OAuthError && refusesResource(error))) return cause
  return `${cause}. If this provider does not take the resource parameter, ${addSettings({ resource: false })}`
}

/**
 * Replaces the tokens `stale`, unless another process has done so. A refresh token may work only once, and its
 * second use may end the whole sign-in, so it is read, spent and replaced under one lock.
 */
export async function renew(launch: OAuthLaunch, stale: Tokens): Promise<void> {
  const refreshed = async (current: Credentials): Promise<Credentials> => {
    const { signIn } = current
    const { access, refresh, renewAt } = signIn?.tokens ?? {}
    if (!signIn || !refresh || access !== stale.access || renewAt !== stale.renewAt) return current
    checkRoom(credentialsFile(launch))
    const tokens = await refreshAuthorization(signIn.authorizationServer.issuer, {
      metadata: signIn.authorizationServer,
      clientInformation: clientOf(signIn, launch),
      refreshToken: refresh,
      resource: resourceOf(signIn, launch),
      fetchFn: tokenFetch(launch, clientOf(signIn, launch)),
    }).then(toTokens, (error: unknown) => {
      const isDead = error instanceof OAuthError && error.code === OAuthErrorCode.InvalidGrant
      if (isDead && !refusesResource(error)) return undefined
      throw error
    })
    return { ...current, signIn: { ...signIn, tokens } }
  }
  await updateCredentials(launch, refreshed, (why) =>
    logToStderr(
      `${why} The renewed sign-in is kept in memory until then, and is lost if this process ends first.`,
    ),
  )
}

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
  for (const token of [tokens.refresh ?? [], tokens.access].flat()) {
    const body = new URLSearchParams({
      token,
      ...(!isBasic && { client_id }),
      ...(method === 'client_secret_post' && { client_secret }),
    })
    const { ok, status } = await oauthFetch(launch)(endpoint, { method: 'POST', headers, body })
    if (!ok) throw new Error(`it answered HTTP ${status}`)
  }
}

/** The entry's word counts at once, with no new login. */
export function resourceOf(
  { resource }: Pick<SignIn, 'resource'>,
  { oauth }: OAuthLaunch,
): string | undefined {
  return (oauth.resource ?? resource) || undefined
}

export function clientOf(
  { client }: Pick<SignIn, 'client'>,
  { oauth }: OAuthLaunch,
): OAuthClientInformationMixed {
  return client.client_id === oauth.clientId ? { ...client, client_secret: oauth.clientSecret } : client
}
