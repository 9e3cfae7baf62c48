import { randomUUID } from 'node:crypto'
import {
  exchangeAuthorization,
  OAuthError,
  startAuthorization,
  validateAuthorizationResponseIssuer,
} from '@modelcontextprotocol/client'
import type { Secrets } from '../../support/secrets.ts'
import { formatDuration } from '../../support/text.ts'
import { finishesWithin } from '../../support/time.ts'
import { Callback } from './callback.ts'
import { commandFor, type OAuthLaunch, readCredentials, type SignIn } from './credentials.ts'
import { discover, type Terms } from './discover.ts'
import { assertWithinReach } from './oauth-fetch.ts'
import { isSecure } from './reach.ts'
import { obtainClient } from './register.ts'
import { tokenFetch } from './token-fetch.ts'
import { clientOf, hideSignIn, resourceOf, toTokens } from './tokens.ts'
import { updateCredentials } from './update.ts'

const WAIT_MS = 600_000

/** Brings the user to `page`. `paste` takes the address that the browser ended on, and tells if it was right. */
export type AskUser = (page: URL, paste: (address: string) => boolean) => void

/** Signs in, and stores the result. An earlier sign-in stays until the new one is complete. */
export async function signIn(launch: OAuthLaunch, secrets: Secrets, askUser: AskUser): Promise<void> {
  if (!isSecure(new URL(launch.url)))
    throw new Error('its url is plain http, which would expose the token. Use https')
  const before = readCredentials(launch)
  const terms = await discover(launch, secrets, before.challenge)
  assertSameIssuer(launch, before.signIn, terms)
  const { authorizationServer: metadata, scope } = terms
  await assertWithinReach(new URL(metadata.authorization_endpoint), launch)

  const callback = await Callback.listen(launch.oauth.redirectUri)
  try {
    const client = await obtainClient(launch, terms, callback)
    const { redirectUri, state } = callback
    hideSignIn({ client }, secrets)
    const common = {
      metadata,
      resource: resourceOf(terms, launch),
      clientInformation: clientOf({ client }, launch),
    }
    const { authorizationUrl, codeVerifier } = await startAuthorization(metadata.issuer, {
      ...common,
      redirectUrl: redirectUri,
      scope,
      state,
    })
    addParams(authorizationUrl, launch)
    askUser(authorizationUrl, (address) => callback.take(address))
    if (!(await finishesWithin(callback.answer, WAIT_MS)))
      throw new Error(`no answer came in ${formatDuration(WAIT_MS)}`)

    const answer = readAnswer(await callback.answer, terms)
    secrets.addCertain('code', answer.authorizationCode)
    const granted = await exchangeAuthorization(metadata.issuer, {
      ...common,
      ...answer,
      codeVerifier,
      redirectUri,
      fetchFn: tokenFetch(launch, common.clientInformation),
    })
    const stored = {
      account: randomUUID(),
      ...terms,
      scope: granted.scope ?? scope,
      client,
      tokens: toTokens(granted),
    }
    await updateCredentials(launch, (current) => ({ ...current, signIn: stored }))
  } finally {
    callback.close()
  }
}

/** A configured client belongs to the authorization server that it was first used with. */
function assertSameIssuer(
  launch: OAuthLaunch,
  before: SignIn | undefined,
  { authorizationServer }: Terms,
): void {
  if (!before || before.client.client_id !== launch.oauth.clientId) return
  // With `oauth.issuer`, the name may be only a document's claim, so the place that gets the secret must stay.
  const isClaim = launch.oauth.issuer !== undefined
  if (isClaim && before.authorizationServer.issuer !== authorizationServer.issuer) return
  const [was, is] = [before.authorizationServer, authorizationServer].map(({ issuer, token_endpoint }) =>
    isClaim ? new URL(token_endpoint).origin : issuer,
  )
  if (was === is) return
  throw new Error(
    `oauth.clientId belongs to ${was}, and the server now names ${is}. Configure a client of that, or run ${commandFor('logout', launch)} first`,
  )
}

/** Google gives a refresh token only for these. */
function addParams(page: URL, { oauth }: OAuthLaunch): void {
  const defaults =
    page.hostname === 'accounts.google.com' ? { access_type: 'offline', prompt: 'consent' } : {}
  for (const [name, value] of Object.entries({ ...defaults, ...oauth.authorizationParams })) {
    if (value) page.searchParams.set(name, value)
    else page.searchParams.delete(name)
  }
}

/** The issuer is checked first, since not even an error may be believed from another one (RFC 9207). */
function readAnswer(
  query: URLSearchParams,
  { authorizationServer: metadata }: Terms,
): { authorizationCode: string; iss?: string } {
  const iss = query.get('iss') ?? undefined
  const issParameterSupported = metadata.authorization_response_iss_parameter_supported === true
  validateAuthorizationResponseIssuer({ iss, expectedIssuer: metadata.issuer, issParameterSupported })
  const authorizationCode = query.get('code')
  if (authorizationCode) return { authorizationCode, iss }
  const error = query.get('error') ?? 'the browser came back with no code'
  throw new OAuthError(error, query.get('error_description') ?? error)
}
