import { randomUUID } from 'node:crypto'
import {
  exchangeAuthorization,
  type OAuthClientInformationMixed,
  OAuthError,
  registerClient,
  startAuthorization,
  validateAuthorizationResponseIssuer,
} from '@modelcontextprotocol/client'
import { PRODUCT } from '../../support/product.ts'
import type { Secrets } from '../../support/secrets.ts'
import { formatDuration } from '../../support/text.ts'
import { finishesWithin } from '../../support/time.ts'
import { Callback } from './callback.ts'
import { commandFor, type OAuthLaunch, readCredentials, type SignIn } from './credentials.ts'
import { discover, type Terms } from './discover.ts'
import { assertWithinReach, oauthFetch } from './oauth-fetch.ts'
import { isSecure } from './reach.ts'
import { clientOf, hideSignIn, toTokens } from './tokens.ts'
import { updateCredentials } from './update.ts'

const WAIT_MS = 600_000
/** We can keep no secret from the user, so a public client comes first. */
const CLIENT_METHODS = ['none', 'client_secret_basic', 'client_secret_post']

/** Brings the user to `page`. `paste` takes the address that the browser ended on, and tells if it was right. */
export type AskUser = (page: URL, paste: (address: string) => boolean) => void

/** Signs in, and stores the result. An earlier sign-in stays until the new one is complete. */
export async function signIn(launch: OAuthLaunch, secrets: Secrets, askUser: AskUser): Promise<void> {
  if (!isSecure(new URL(launch.url)))
    throw new Error('its url is plain http, which would expose the token. Use https')
  const before = readCredentials(launch)
  const terms = await discover(launch, secrets, before.challenge)
  assertSameIssuer(launch, before.signIn, terms)
  const { authorizationServer: metadata, resource, scope } = terms
  await assertWithinReach(new URL(metadata.authorization_endpoint), launch)

  const callback = await Callback.listen(launch.oauth.redirectUri)
  try {
    const { redirectUri, state } = callback
    const client = await obtainClient(launch, terms, redirectUri)
    hideSignIn({ client }, secrets)
    const common = { metadata, resource, clientInformation: clientOf({ client }, launch) }
    const { authorizationUrl, codeVerifier } = await startAuthorization(metadata.issuer, {
      ...common,
      redirectUrl: redirectUri,
      scope,
      state,
    })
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
      fetchFn: oauthFetch(launch),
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
  if (!before || launch.oauth.issuer || before.client.client_id !== launch.oauth.clientId) return
  const [was, is] = [before.authorizationServer.issuer, authorizationServer.issuer]
  if (was === is) return
  throw new Error(
    `oauth.clientId belongs to ${was}, and the server now names ${is}. Configure a client of that, or run ${commandFor('logout', launch)} first`,
  )
}

/** Registers anew at each login: an earlier registration names another port, and may have expired. */
async function obtainClient(
  launch: OAuthLaunch,
  { authorizationServer: metadata, scope }: Terms,
  redirectUri: string,
): Promise<OAuthClientInformationMixed> {
  const { clientId, clientMetadataUrl } = launch.oauth
  if (clientId) return { client_id: clientId }
  if (clientMetadataUrl && metadata.client_id_metadata_document_supported)
    return { client_id: clientMetadataUrl }
  if (!metadata.registration_endpoint) {
    throw new Error(
      `${metadata.issuer} does not register clients. Create one there, and set oauth.clientId and oauth.redirectUri`,
    )
  }
  const methods = metadata.token_endpoint_auth_methods_supported ?? CLIENT_METHODS
  const clientMetadata = {
    client_name: PRODUCT.name,
    application_type: 'native',
    redirect_uris: [redirectUri],
    grant_types: ['authorization_code', 'refresh_token'].filter(
      (type) => metadata.grant_types_supported?.includes(type) ?? true,
    ),
    response_types: ['code'],
    token_endpoint_auth_method: CLIENT_METHODS.find((method) => methods.includes(method)),
  }
  return registerClient(metadata.issuer, { metadata, clientMetadata, scope, fetchFn: oauthFetch(launch) })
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
