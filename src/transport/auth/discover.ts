import {
  type AuthorizationServerMetadata,
  checkResourceAllowed,
  computeScopeUnion,
  LATEST_PROTOCOL_VERSION,
} from '@modelcontextprotocol/client'
import { toLine } from '../../protocol/envelope.ts'
import { type NoAnswer, SignInNeeded } from '../../protocol/failures.ts'
import { PRODUCT } from '../../support/product.ts'
import type { Secrets } from '../../support/secrets.ts'
import { finishesWithin } from '../../support/time.ts'
import { HttpTransport } from '../http/http-transport.ts'
import { findAuthorizationServer } from './authorization-server.ts'
import { readChallenge } from './challenge.ts'
import type { Challenge, OAuthLaunch } from './credentials.ts'
import { canonicalUrl, describeResource } from './metadata.ts'
import { addSettings } from './settings-advice.ts'

const KNOCK_MS = 10_000
const OFFLINE = 'offline_access'

/** Where and how to sign in to one server. */
export interface Terms {
  authorizationServer: AuthorizationServerMetadata
  resource: string
  scope?: string
}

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
  const isOldServer = challenge !== undefined && !challenge.resourceMetadataUrl && !resourceMetadata
  const metadata = await findAuthorizationServer(launch, named, isOldServer)
  const basic = oauth.scope ?? challenge?.scope ?? resourceMetadata?.scopes_supported?.join(' ')
  const wanted = computeScopeUnion(basic, noted?.widerScope)
  // Some issue a refresh token only with this scope. Alone, it would replace the default scopes.
  const offline =
    wanted && oauth.offlineAccess !== false && metadata.scopes_supported?.includes(OFFLINE)
      ? OFFLINE
      : undefined
  return { authorizationServer: metadata, resource, scope: computeScopeUnion(wanted, offline) }
}

/** Starts a handshake with no token, for the challenge in the server's 401. */
async function knock(launch: OAuthLaunch, secrets: Secrets): Promise<Challenge | undefined> {
  let challenge: Challenge | undefined
  const transport = new HttpTransport(launch, secrets, (next) => async (url, init) => {
    const response = await next(url, init)
    if (response.status !== 401) return response
    const { resourceMetadataUrl, scope } = readChallenge(response)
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
