import {
  type AuthorizationServerMetadata,
  checkResourceAllowed,
  computeScopeUnion,
  discoverOAuthServerInfo,
  extractWWWAuthenticateParams,
  LATEST_PROTOCOL_VERSION,
} from '@modelcontextprotocol/client'
import { PRODUCT } from '../../support/product.ts'
import type { Secrets } from '../../support/secrets.ts'
import { finishesWithin } from '../../support/time.ts'
import { NoAnswer, SignInNeeded } from '../failures.ts'
import { httpLink } from '../session/http-link.ts'
import type { Challenge, OAuthLaunch } from './credentials.ts'
import { oauthFetch } from './oauth-fetch.ts'

const KNOCK_MS = 10_000
const OFFLINE = 'offline_access'

/** Where and how to sign in to one server. */
export interface Terms {
  authorizationServer: AuthorizationServerMetadata
  resource?: string
  scope?: string
}

/** `noted` is what the server said when it last refused a call, as some let anyone shake hands. */
export async function discover(launch: OAuthLaunch, secrets: Secrets, noted: Challenge = {}): Promise<Terms> {
  const { url, oauth } = launch
  const challenge = (await knock(launch, secrets)) ?? noted
  // The query may hold a key, and is no part of the resource's name.
  const { authorizationServerMetadata: metadata, resourceMetadata } = await discoverOAuthServerInfo(
    url.replace(/[?#].*/, ''),
    {
      resourceMetadataUrl: challenge.resourceMetadataUrl ? new URL(challenge.resourceMetadataUrl) : undefined,
      fetchFn: oauthFetch(launch),
    },
  )
  const resource = resourceMetadata?.resource
  if (resource && !checkResourceAllowed({ requestedResource: url, configuredResource: resource })) {
    throw new Error(`its metadata is for another server, ${resource}. Check the url`)
  }
  if (!metadata) throw new Error('it offers no OAuth sign-in. If it takes a key, put that in headers')
  if (oauth.issuer && oauth.issuer.replace(/\/$/, '') !== metadata.issuer.replace(/\/$/, '')) {
    throw new Error(`its authorization server is ${metadata.issuer}, and oauth.issuer names another`)
  }
  if (!metadata.code_challenge_methods_supported?.includes('S256')) {
    throw new Error(`${metadata.issuer} does not declare PKCE with S256, without which a sign-in is not safe`)
  }
  const basic = oauth.scope ?? challenge.scope ?? resourceMetadata?.scopes_supported?.join(' ')
  const wanted = computeScopeUnion(basic, noted.widerScope)
  // Some issue a refresh token only with this scope. Alone, it would replace the default scopes.
  const offline = wanted && metadata.scopes_supported?.includes(OFFLINE) ? OFFLINE : undefined
  return { authorizationServer: metadata, resource, scope: computeScopeUnion(wanted, offline) }
}

/** Starts a handshake with no token, for the challenge in the server's 401. */
async function knock(launch: OAuthLaunch, secrets: Secrets): Promise<Challenge | undefined> {
  let challenge: Challenge | undefined
  const link = httpLink(launch, secrets, (next) => async (url, init) => {
    const response = await next(url, init)
    if (response.status !== 401) return response
    const { resourceMetadataUrl, scope } = extractWWWAuthenticateParams(response)
    challenge = { resourceMetadataUrl: resourceMetadataUrl?.href, scope }
    throw new SignInNeeded('it needs a sign-in')
  })
  const transport = link.openTransport()
  const params = { protocolVersion: LATEST_PROTOCOL_VERSION, capabilities: {}, clientInfo: PRODUCT }
  try {
    await transport.start()
    await finishesWithin(transport.send({ jsonrpc: '2.0', id: 0, method: 'initialize', params }), KNOCK_MS)
  } catch (error) {
    // Any answer will do, since the metadata is also at well-known paths.
    const cause = error instanceof TypeError && link.explain(error)
    if (cause instanceof NoAnswer && !challenge) throw cause
  } finally {
    await link.stop()
  }
  return challenge
}
