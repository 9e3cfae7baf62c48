import {
  type AuthorizationServerMetadata,
  checkResourceAllowed,
  computeScopeUnion,
  extractWWWAuthenticateParams,
  LATEST_PROTOCOL_VERSION,
} from '@modelcontextprotocol/client'
import { toLine } from '../../protocol/envelope.ts'
import { type NoAnswer, SignInNeeded } from '../../protocol/failures.ts'
import { PRODUCT } from '../../support/product.ts'
import type { Secrets } from '../../support/secrets.ts'
import { finishesWithin } from '../../support/time.ts'
import { HttpTransport } from '../http/http-transport.ts'
import type { Challenge, OAuthLaunch } from './credentials.ts'
import { canonicalUrl, describeIssuer, describeResource } from './metadata.ts'
import { addSettings } from './settings-advice.ts'

const KNOCK_MS = 10_000
const OFFLINE = 'offline_access'

/** Where and how to sign in to one server. */
export interface Terms {
  authorizationServer: AuthorizationServerMetadata
  resource: string
  scope?: string
}

export const NO_SIGN_IN = 'it offers no OAuth sign-in. If it takes a key, put that in headers'

/** `noted` is what the server said when it last refused a call, as some let anyone shake hands. */
export async function discover(launch: OAuthLaunch, secrets: Secrets, noted?: Challenge): Promise<Terms> {
  const { url, oauth } = launch
  const challenge = (await knock(launch, secrets)) ?? noted
  const resourceMetadata = await describeResource(launch, challenge?.resourceMetadataUrl)
  const { resource = canonicalUrl(launch), authorization_servers: named = [] } = resourceMetadata ?? {}
  if (
    resource !== oauth.resource &&
    !checkResourceAllowed({ requestedResource: url, configuredResource: resource })
  ) {
    throw new Error(
      `its metadata is for another server, ${resource}. Check the url. If that is this server's other name, ${addSettings({ resource })}`,
    )
  }
  const metadata = await findAuthorizationServer(launch, named, challenge !== undefined && !resourceMetadata)
  const basic = oauth.scope ?? challenge?.scope ?? resourceMetadata?.scopes_supported?.join(' ')
  const wanted = computeScopeUnion(basic, noted?.widerScope)
  // Some issue a refresh token only with this scope. Alone, it would replace the default scopes.
  const offline = wanted && metadata.scopes_supported?.includes(OFFLINE) ? OFFLINE : undefined
  return { authorizationServer: metadata, resource, scope: computeScopeUnion(wanted, offline) }
}

/** Keeps the checks of its issuer and of PKCE, unless the entry states what the metadata should have said. */
async function findAuthorizationServer(
  launch: OAuthLaunch,
  named: string[],
  mayLackMetadata: boolean,
): Promise<AuthorizationServerMetadata> {
  const { url, oauth } = launch
  const { origin } = new URL(url)
  // A server from before there was resource metadata is its own authorization server.
  const places = named.length > 0 ? named : [origin, ...(oauth.issuer ? [oauth.issuer] : [])]
  const place = named.find((other) => isSameIssuer(other, oauth.issuer)) ?? (places[0] as string)
  let metadata = await describeIssuer(launch, place)
  for (const other of places.filter((other) => other !== place)) {
    if (!oauth.issuer || isSameIssuer(metadata?.issuer, oauth.issuer)) break
    const next = await describeIssuer(launch, other)
    if (isSameIssuer(next?.issuer, oauth.issuer)) metadata = next
  }
  if (!metadata && mayLackMetadata && !oauth.issuer) return defaultEndpoints(origin)
  if (!metadata) throw new Error(NO_SIGN_IN)

  const { issuer } = metadata
  if (oauth.issuer && !isSameIssuer(issuer, oauth.issuer) && isSameIssuer(issuer, place))
    throw new Error(`its authorization server is ${place}, and oauth.issuer names another`)
  const isOtherIssuer = !isSameIssuer(issuer, oauth.issuer ?? place)
  if (!isOtherIssuer && !isSameIssuer(issuer, place)) metadata = await vouchedFor(launch, metadata)
  const lacksS256 = !oauth.supportsS256 && !metadata.code_challenge_methods_supported?.includes('S256')
  if (!isOtherIssuer && !lacksS256) return { ...metadata, code_challenge_methods_supported: ['S256'] }
  const faults = [
    isOtherIssuer && `names another issuer, ${issuer}`,
    lacksS256 && 'does not declare PKCE with S256, without which a sign-in is not safe',
  ]
  const facts = { ...(isOtherIssuer && { issuer }), ...(lacksS256 && { supportsS256: true }) }
  const condition = [isOtherIssuer && 'that is your provider', lacksS256 && 'you know that it checks S256']
  throw new Error(
    `the metadata of ${place} ${faults.filter(Boolean).join(', and ')}. If ${condition.filter(Boolean).join(' and ')}, ${addSettings(facts)}`,
  )
}

/**
 * Anyone can write an issuer's name in a document. So a client that the user made at that issuer goes to another
 * origin only if the issuer publishes nothing of its own.
 */
async function vouchedFor(
  launch: OAuthLaunch,
  claimed: AuthorizationServerMetadata,
): Promise<AuthorizationServerMetadata> {
  const { issuer, token_endpoint, authorization_endpoint } = claimed
  const isAtIssuer = [token_endpoint, authorization_endpoint].every(
    (url) => new URL(url).origin === new URL(issuer).origin,
  )
  if (!launch.oauth.clientId || isAtIssuer) return claimed
  const own = await describeIssuer(launch, issuer).catch(() => undefined)
  return own && isSameIssuer(own.issuer, issuer) ? own : claimed
}

/** Revision 2025-03-26 lets a server have no metadata, and requires PKCE of it. */
function defaultEndpoints(origin: string): AuthorizationServerMetadata {
  return {
    issuer: origin,
    authorization_endpoint: `${origin}/authorize`,
    token_endpoint: `${origin}/token`,
    registration_endpoint: `${origin}/register`,
    response_types_supported: ['code'],
  }
}

function isSameIssuer(one: string | undefined, other: string | undefined): boolean {
  return one !== undefined && one.replace(/\/$/, '') === other?.replace(/\/$/, '')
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
    transport.read({
      deliver: resolve,
      doubt() {},
      fail(_id, cause) {
        failure = cause
        resolve(cause)
      },
    }),
  )
  transport.send(toLine({ id: 0, method: 'initialize', params }))
  await finishesWithin(answered, KNOCK_MS)
  await transport.stop()
  // Any answer will do, since the metadata is also at well-known paths.
  if (failure && !failure.mayHaveRun && failure.status === undefined && !challenge) throw failure
  return challenge
}
