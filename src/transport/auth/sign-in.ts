import { randomUUID } from 'node:crypto'
import { exchangeAuthorization, OAuthError, startAuthorization } from '@modelcontextprotocol/client'
import type { Secrets } from '../../support/secrets.ts'
import { formatDuration } from '../../support/text.ts'
import { finishesWithin } from '../../support/time.ts'
import { isSameIssuer } from './authorization-server.ts'
import { Callback } from './callback.ts'
import { commandFor, type OAuthLaunch, readCredentials, type SignIn } from './credentials.ts'
import { discover, type Terms } from './discover.ts'
import { assertWithinReach } from './oauth-fetch.ts'
import { isSecure } from './reach.ts'
import { obtainClient } from './register.ts'
import { addSettings } from './settings-advice.ts'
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

    const authorizationCode = readAnswer(await callback.answer, terms, launch)
    secrets.addCertain('code', authorizationCode)
    const granted = await exchangeAuthorization(metadata.issuer, {
      ...common,
      authorizationCode,
      // Checked above.
      iss: metadata.issuer,
      codeVerifier,
      redirectUri,
      fetchFn: tokenFetch(launch, common.clientInformation),
    })
    const stored = {
      account: randomUUID(),
      ...terms,
      scope: granted.scope ?? scope,
      requestedScope: scope,
      client,
      tokens: toTokens(granted),
    }
    await updateCredentials(launch, (current) => ({ ...current, signIn: stored }))
  } catch (error) {
    if (error instanceof OAuthError && error.code === 'invalid_scope') await forgetWiderScope(launch)
    throw error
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
  // The name may be only a document's claim, so the place that gets the secret must stay too.
  const [was, is] = [before.authorizationServer, authorizationServer]
  const [wasAt, isAt] = [was, is].map(({ token_endpoint }) => new URL(token_endpoint).origin)
  const isRenamed = !isSameIssuer(was.issuer, is.issuer)
  if (!isRenamed && wasAt === isAt) return
  throw new Error(
    `oauth.clientId belongs to ${isRenamed ? was.issuer : wasAt}, and the server now names ${isRenamed ? is.issuer : isAt}. Configure a client of that, or run ${commandFor('logout', launch)} first`,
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
  { oauth }: OAuthLaunch,
): string {
  const iss = query.get('iss') ?? false
  const isOptional = metadata.authorization_response_iss_parameter_supported !== true
  if (iss !== metadata.issuer && iss !== oauth.callbackIssuer && !(iss === false && isOptional)) {
    throw new Error(
      `the browser came back ${iss === false ? 'with no issuer' : `from ${iss}`}, and not from ${metadata.issuer}. If your provider is known to answer so, ${addSettings({ callbackIssuer: iss })}`,
    )
  }
  const code = query.get('code')
  if (code) return code
  const error = query.get('error') ?? 'the browser came back with no code'
  throw new OAuthError(error, query.get('error_description') ?? error)
}

/** A scope that a call asked for, and that the provider refuses, must not fail every later login. */
async function forgetWiderScope(launch: OAuthLaunch): Promise<void> {
  await updateCredentials(launch, (current) =>
    current.challenge?.widerScope
      ? { ...current, challenge: { ...current.challenge, widerScope: undefined } }
      : current,
  )
}
