import {
  type OAuthClientInformationMixed,
  RegistrationRejectedError,
  registerClient,
} from '@modelcontextprotocol/client'
import { PRODUCT } from '../../support/product.ts'
import { oneLine } from '../../support/text.ts'
import { NO_SIGN_IN } from './authorization-server.ts'
import type { Callback } from './callback.ts'
import type { OAuthLaunch } from './credentials.ts'
import type { Terms } from './discover.ts'
import { oauthFetch } from './oauth-fetch.ts'

/** We can keep no secret from the user, so a public client comes first. */
const CLIENT_METHODS = ['none', 'client_secret_basic', 'client_secret_post']
const OWN_CLIENT = 'set oauth.clientId and oauth.redirectUri'

/** Registers anew at each login: an earlier registration names another port, and may have expired. */
export async function obtainClient(
  launch: OAuthLaunch,
  terms: Terms,
  callback: Callback,
): Promise<OAuthClientInformationMixed> {
  const { clientId, clientMetadataUrl, redirectUri } = launch.oauth
  const {
    issuer,
    registration_endpoint,
    client_id_metadata_document_supported,
    code_challenge_methods_supported,
  } = terms.authorizationServer
  if (clientId) return { client_id: clientId }
  if (clientMetadataUrl && client_id_metadata_document_supported) return { client_id: clientMetadataUrl }
  if (!registration_endpoint)
    throw new Error(`${issuer} does not register clients. Create one there, and ${OWN_CLIENT}`)
  const isRefused = (error: unknown): error is RegistrationRejectedError =>
    error instanceof RegistrationRejectedError && error.status !== 429 && error.status < 500
  try {
    return await register(launch, terms, callback.redirectUri).catch((error: unknown) => {
      if (!isRefused(error)) throw error
      // Some providers take no scopes from a stranger. Some firewalls refuse whatever holds a loopback address.
      if (/scope/i.test(error.body))
        return register(launch, { ...terms, scope: undefined }, callback.redirectUri)
      if (redirectUri || ![400, 403].includes(error.status)) throw error
      callback.useLocalhost()
      return register(launch, terms, callback.redirectUri)
    })
  } catch (error) {
    const isOutage =
      error instanceof TypeError || (error instanceof RegistrationRejectedError && !isRefused(error))
    // The endpoint was only a default, of a server that has no metadata.
    if (!code_challenge_methods_supported && !isOutage)
      throw new Error(`${NO_SIGN_IN}. If you have a client for it, ${OWN_CLIENT}`)
    if (!isRefused(error)) throw error
    const { status } = error
    throw new Error(
      `${issuer} refused to register us (HTTP ${status}${error.body && `: ${oneLine(error.body, 150)}`}). It may admit only the clients that it lists. Keep this server in your own client, outside lazy-mcp. If the provider lets you create a client, ${OWN_CLIENT}`,
    )
  }
}

function register(
  launch: OAuthLaunch,
  { authorizationServer: metadata, scope }: Terms,
  redirectUri: string,
): Promise<OAuthClientInformationMixed> {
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
  return registerClient(metadata.issuer, {
    metadata,
    clientMetadata,
    scope,
    // Some answer with the id alone, and the SDK wants the addresses back.
    async fetchFn(url, init) {
      const response = await oauthFetch(launch)(url, init)
      if (!response.ok) return response
      return Response.json({ ...JSON.parse((await response.text()) || '{}'), redirect_uris: [redirectUri] })
    },
  })
}
