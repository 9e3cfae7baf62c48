// Chooses the authorization server, and checks its metadata.
import type { AuthorizationServerMetadata, OAuthMetadata } from '@modelcontextprotocol/client'
import { messageOf } from '../../support/errors.ts'
import type { OAuthLaunch } from './credentials.ts'
import { describeIssuer } from './metadata.ts'
import { addSettings } from './settings-advice.ts'

export const NO_SIGN_IN = 'it offers no OAuth sign-in. If it takes a key, put that in headers'
/** An issuer is a name, and need not be the address of anything. */
const NOT_THERE = /ENOTFOUND|EAI_AGAIN|ECONNREFUSED/

/** Keeps the checks of its issuer and of PKCE, unless the entry states what the metadata should have said. */
export async function findAuthorizationServer(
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
  if (!metadata)
    throw new Error(
      named.length > 0 ? `its authorization server, ${place}, publishes no metadata` : NO_SIGN_IN,
    )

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
 * Anyone can write an issuer's name in a document. So a code, token or secret goes to another origin than the
 * issuer's only if the issuer says so, or publishes nothing of its own.
 */
async function vouchedFor(
  launch: OAuthLaunch,
  claimed: AuthorizationServerMetadata,
): Promise<AuthorizationServerMetadata> {
  const { issuer, token_endpoint, authorization_endpoint, registration_endpoint, revocation_endpoint } =
    claimed as OAuthMetadata
  const endpoints = [token_endpoint, authorization_endpoint, registration_endpoint, revocation_endpoint]
  if (endpoints.every((url) => !url || new URL(url).origin === new URL(issuer).origin)) return claimed
  const own = await describeIssuer(launch, issuer).catch((error: unknown) => {
    if (!NOT_THERE.test(messageOf(error))) throw error
  })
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

export function isSameIssuer(one: string | undefined, other: string | undefined): boolean {
  return one !== undefined && one.replace(/\/$/, '') === other?.replace(/\/$/, '')
}
