import {
  type AuthorizationServerMetadata,
  checkResourceAllowed,
  computeScopeUnion,
  discoverAuthorizationServerMetadata,
  discoverOAuthProtectedResourceMetadata,
  extractWWWAuthenticateParams,
  LATEST_PROTOCOL_VERSION,
  type OAuthProtectedResourceMetadata,
} from '@modelcontextprotocol/client'
import { toLine } from '../../protocol/envelope.ts'
import { type NoAnswer, SignInNeeded } from '../../protocol/failures.ts'
import { messageOf } from '../../support/errors.ts'
import { PRODUCT } from '../../support/product.ts'
import type { Secrets } from '../../support/secrets.ts'
import { finishesWithin } from '../../support/time.ts'
import { HttpTransport } from '../http/http-transport.ts'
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
  const resourceMetadata = await describeResource(launch, challenge)
  const resource = resourceMetadata?.resource
  if (resource && !checkResourceAllowed({ requestedResource: url, configuredResource: resource })) {
    throw new Error(`its metadata is for another server, ${resource}. Check the url`)
  }
  // A server from before there was resource metadata is its own authorization server.
  const [first = new URL('/', url).href, ...others] = resourceMetadata?.authorization_servers ?? []
  const isAccepted = (issuer: string): boolean =>
    !oauth.issuer || trimSlash(issuer) === trimSlash(oauth.issuer)
  const issuer = [first, ...others].find(isAccepted)
  if (!issuer) throw new Error(`its authorization server is ${first}, and oauth.issuer names another`)
  const metadata = await describeIssuer(launch, issuer)
  if (!metadata) throw new Error('it offers no OAuth sign-in. If it takes a key, put that in headers')
  if (!metadata.code_challenge_methods_supported?.includes('S256')) {
    throw new Error(`${metadata.issuer} does not declare PKCE with S256, without which a sign-in is not safe`)
  }
  const basic = oauth.scope ?? challenge.scope ?? resourceMetadata?.scopes_supported?.join(' ')
  const wanted = computeScopeUnion(basic, noted.widerScope)
  // Some issue a refresh token only with this scope. Alone, it would replace the default scopes.
  const offline = wanted && metadata.scopes_supported?.includes(OFFLINE) ? OFFLINE : undefined
  return { authorizationServer: metadata, resource, scope: computeScopeUnion(wanted, offline) }
}

/** Undefined for a server that has none. One that fails to give it is not taken for such a server. */
async function describeResource(
  launch: OAuthLaunch,
  { resourceMetadataUrl }: Challenge,
): Promise<OAuthProtectedResourceMetadata | undefined> {
  // The query may hold a key, and is no part of the resource's name.
  const url = launch.url.replace(/[?#].*/, '')
  return discoverOAuthProtectedResourceMetadata(url, { resourceMetadataUrl }, oauthFetch(launch)).catch(
    (error: unknown) => {
      if (error instanceof TypeError || /^HTTP (?:429|5\d\d)/.test(messageOf(error))) throw error
      return undefined
    },
  )
}

/** The SDK drops the fields about revocation from an OpenID provider's metadata, so they are put back. */
async function describeIssuer(
  launch: OAuthLaunch,
  issuer: string,
): Promise<AuthorizationServerMetadata | undefined> {
  let last: Response | undefined
  const metadata = await discoverAuthorizationServerMetadata(issuer, {
    async fetchFn(url, init) {
      last = await oauthFetch(launch)(url, init)
      return last.clone()
    },
  })
  return metadata && { ...((await last?.json()) as object), ...metadata }
}

function trimSlash(issuer: string): string {
  return issuer.replace(/\/$/, '')
}

/** Starts a handshake with no token, for the challenge in the server's 401. */
async function knock(launch: OAuthLaunch, secrets: Secrets): Promise<Challenge | undefined> {
  let challenge: Challenge | undefined
  const transport = new HttpTransport(launch, secrets, (next) => async (url, init) => {
    const response = await next(url, init)
    if (response.status !== 401) return response
    const { resourceMetadataUrl, scope } = extractWWWAuthenticateParams(response)
    challenge = { resourceMetadataUrl: resourceMetadataUrl?.href, scope }
    throw new SignInNeeded('it needs a sign-in')
  })
  const params = { protocolVersion: LATEST_PROTOCOL_VERSION, capabilities: {}, clientInfo: PRODUCT }
  let failure: NoAnswer | undefined
  const answered = new Promise<unknown>((resolve) =>
    transport.read(resolve, (_id, cause) => {
      failure = cause
      resolve(cause)
    }),
  )
  transport.send(toLine({ id: 0, method: 'initialize', params }))
  await finishesWithin(answered, KNOCK_MS)
  await transport.stop()
  // Any answer will do, since the metadata is also at well-known paths.
  if (failure && !failure.mayHaveRun && failure.status === undefined && !challenge) throw failure
  return challenge
}
