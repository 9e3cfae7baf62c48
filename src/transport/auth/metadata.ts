// Reads the two documents that say where to sign in: the server's, and its authorization server's.
import {
  type AuthorizationServerMetadata,
  discoverAuthorizationServerMetadata,
  discoverOAuthProtectedResourceMetadata,
  type FetchLike,
  type OAuthProtectedResourceMetadata,
} from '@modelcontextprotocol/client'
import type { JsonObject } from '../../support/json.ts'
import type { OAuthLaunch } from './credentials.ts'
import { oauthFetch } from './oauth-fetch.ts'

/** The query may hold a key, and is no part of the server's name. */
export function canonicalUrl({ url }: OAuthLaunch): string {
  const { origin, pathname } = new URL(url)
  return pathname === '/' ? origin : origin + pathname
}

/** Undefined for a server that has none. One that fails to give it is not taken for such a server. */
export async function describeResource(
  launch: OAuthLaunch,
  resourceMetadataUrl?: string,
): Promise<OAuthProtectedResourceMetadata | undefined> {
  const fetch = fetchDocument(launch, (document) => {
    const [resource] = [document.resource].flat()
    return resource || document.authorization_servers
      ? { ...document, resource: resource ?? canonicalUrl(launch) }
      : undefined
  })
  const found = await discoverOAuthProtectedResourceMetadata(
    canonicalUrl(launch),
    { resourceMetadataUrl },
    fetch,
  ).catch((error: unknown) => {
    if (error instanceof TypeError) throw error
    return undefined
  })
  return found ?? (resourceMetadataUrl ? describeResource(launch) : undefined)
}

/** Whatever issuer it names, which is for the caller to check. */
export async function describeIssuer(
  launch: OAuthLaunch,
  url: string,
): Promise<AuthorizationServerMetadata | undefined> {
  let whole: JsonObject | undefined
  const fetchFn = fetchDocument(launch, (document) => {
    if (!document.authorization_endpoint) return undefined
    whole = { response_types_supported: ['code'], ...document }
    // The SDK wants these of an OpenID provider. We read no ID token.
    return { jwks_uri: url, subject_types_supported: [], id_token_signing_alg_values_supported: [], ...whole }
  })
  // What the SDK gives lacks an OpenID provider's fields about revocation.
  const checked = await discoverAuthorizationServerMetadata(url, { fetchFn, skipIssuerValidation: true })
  return checked && (whole as AuthorizationServerMetadata)
}

/** A site may answer every path with its own page. What `read` does not take is a miss, and the search goes on. */
function fetchDocument(
  launch: OAuthLaunch,
  read: (document: JsonObject) => JsonObject | undefined,
): FetchLike {
  return async (url, init) => {
    const response = await oauthFetch(launch)(url, init)
    const { status } = response
    if (status === 429 || status >= 500)
      throw new TypeError(`${new URL(url).origin} answered HTTP ${status} for its metadata`)
    if (!response.ok) return response
    const document = read(JSON.parse((await response.text()) || '{}'))
    return document ? Response.json(document) : new Response(null, { status: 404 })
  }
}
