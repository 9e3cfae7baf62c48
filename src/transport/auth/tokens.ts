import {
  type OAuthClientInformationMixed,
  OAuthError,
  type OAuthTokens,
  refreshAuthorization,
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
import { adviceFor, refusesResource } from './settings-advice.ts'
import { tokenFetch } from './token-fetch.ts'
import { checkRoom } from './unsaved.ts'
import { updateCredentials } from './update.ts'

const RENEW_EARLY_MS = 30_000
/** The specification's code, and what Atlassian, GitHub and Slack say in its place. */
const DEAD_TOKEN =
  /^invalid_grant |^(?:invalid|bad)_refresh_token |refresh.token (?:is |has )?(?:invalid|expired|revoked)/i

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
  const masked = secrets.mask(code + text).replace(/\bBasic [\w+/]{8,}=*/g, 'Basic [hidden client secret]')
  const cause = oneLine(masked, error instanceof OAuthError ? 400 : 1000).replace(/\.$/, '')
  return error instanceof OAuthError ? cause + adviceFor(error) : cause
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
      // With no resource, only the scopes say what the token is for.
      scope: launch.oauth.sendResource === false ? signIn.scope : undefined,
      fetchFn: tokenFetch(launch, clientOf(signIn, launch)),
    }).then(toTokens, (error: unknown) => {
      const isDead = error instanceof OAuthError && DEAD_TOKEN.test(`${error.code} ${error.message}`)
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

/** The entry's word counts at once, with no new login. */
export function resourceOf(
  { resource }: Pick<SignIn, 'resource'>,
  { oauth }: OAuthLaunch,
): string | undefined {
  return oauth.sendResource === false ? undefined : (oauth.resource ?? resource)
}

export function clientOf(
  { client }: Pick<SignIn, 'client'>,
  { oauth }: OAuthLaunch,
): OAuthClientInformationMixed {
  return client.client_id === oauth.clientId ? { ...client, client_secret: oauth.clientSecret } : client
}
