import { computeScopeUnion, type FetchLike } from '@modelcontextprotocol/client'
import { NoAnswer, SessionExpired, SignInNeeded } from '../../protocol/failures.ts'
import { messageOf } from '../../support/errors.ts'
import type { Secrets } from '../../support/secrets.ts'
import { readChallenge } from './challenge.ts'
import {
  accountOf,
  type Challenge,
  type Credentials,
  commandFor,
  type OAuthLaunch,
  readCredentials,
  type Tokens,
} from './credentials.ts'
import { describeFailure, hideSignIn, renew } from './tokens.ts'
import { updateCredentials } from './update.ts'

/**
 * Sends one link's requests as the account that was signed in when it opened. The SDK's own provider is not used:
 * it refreshes with no lock, and starts a new authorization in the middle of a call.
 */
export class Bearer {
  readonly #account: string
  #renewing?: Promise<void>

  constructor(
    private readonly launch: OAuthLaunch,
    private readonly secrets: Secrets,
    private readonly next: FetchLike,
  ) {
    this.#account = accountOf(launch)
  }

  readonly fetch: FetchLike = async (url, init) => {
    let tokens = this.#tokens()
    const isDue = tokens?.refresh && Date.now() >= (tokens.renewAt ?? Number.POSITIVE_INFINITY)
    if (tokens && isDue) {
      await this.#renew(tokens).catch(() => {
        // The old token may still work, and a 401 tries again.
      })
      tokens = this.#tokens()
    }
    let response = await this.#send(url, init, tokens)
    // A request that was refused with 401 did not run, and so may be sent again.
    if (response.status === 401 && tokens?.refresh) {
      await response.body?.cancel()
      await this.#renew(tokens)
      response = await this.#send(url, init, this.#tokens())
      // Some answer so for a session that they do not know. If the new token is at fault, the handshake will tell.
      if (response.status === 401 && new Headers(init?.headers).has('mcp-session-id')) {
        await response.body?.cancel()
        throw new SessionExpired('it refused a new token for the session (HTTP 401)')
      }
    }
    if (response.status === 401 || response.status === 403) await this.#takeRefusal(response)
    return response
  }

  #send(url: string | URL, init?: RequestInit, tokens?: Tokens): Promise<Response> {
    if (!tokens) return this.next(url, init)
    const headers = new Headers(init?.headers)
    headers.set('authorization', `Bearer ${tokens.access}`)
    return this.next(url, { ...init, headers })
  }

  /** Read for each request, since any process may have renewed or removed them. */
  #tokens(): Tokens | undefined {
    const { signIn } = this.#credentials()
    if ((signIn?.account ?? '') !== this.#account) throw new SessionExpired('its sign-in has changed')
    if (!signIn) return undefined
    hideSignIn(signIn, this.secrets)
    if (!signIn.tokens) throw this.#needsSignIn('its sign-in has expired')
    return signIn.tokens
  }

  #credentials(): Credentials {
    try {
      return readCredentials(this.launch)
    } catch (error) {
      throw new NoAnswer(messageOf(error), false)
    }
  }

  #renew(stale: Tokens): Promise<void> {
    this.#renewing ??= renew(this.launch, stale)
      .catch((error: unknown) => {
        const login = commandFor('login', this.launch)
        const cause = describeFailure(error, this.secrets)
        throw new NoAnswer(
          `its sign-in could not be renewed. Try again, or run ${login}. The cause: ${cause}`,
          false,
        )
      })
      .finally(() => {
        this.#renewing = undefined
      })
    return this.#renewing
  }

  /** Throws when signing in is the cure. */
  async #takeRefusal(response: Response): Promise<void> {
    const { resourceMetadataUrl, scope, error } = readChallenge(response)
    const lacksScope = response.status === 403 && error === 'insufficient_scope'
    if (response.status === 403 && !lacksScope) return
    // An entry with headers may hold a wrong API key, for a server that has no OAuth.
    const mayUseKey = Object.keys(this.launch.headers).length > 0 || new URL(this.launch.url).search
    if (mayUseKey && !resourceMetadataUrl && !this.#account && !this.launch.oauth.clientId) return
    await response.body?.cancel()
    await updateCredentials(this.launch, (current) => {
      const { signIn, challenge: before } = current
      const challenge: Challenge = {
        resourceMetadataUrl: resourceMetadataUrl?.href ?? before?.resourceMetadataUrl,
        scope: lacksScope ? before?.scope : scope,
        widerScope: lacksScope
          ? computeScopeUnion(before?.widerScope, signIn?.requestedScope, signIn?.scope, scope)
          : before?.widerScope,
      }
      return JSON.stringify(challenge) === JSON.stringify(before) ? current : { signIn, challenge }
    }).catch(() => {
      // Login asks the server itself, and reports a folder that cannot be written.
    })
    const requested = this.#credentials().signIn?.requestedScope
    if (lacksScope && scope && computeScopeUnion(requested, scope) === requested)
      throw this.#needsSignIn(
        'it needs permissions that the last login asked for, and was not granted. Have the provider allow them',
      )
    if (lacksScope) throw this.#needsSignIn('it needs more permissions than were granted')
    throw this.#needsSignIn(this.#account ? 'it no longer accepts the sign-in' : 'it needs a sign-in')
  }

  #needsSignIn(why: string): SignInNeeded {
    return new SignInNeeded(`${why}. Run ${commandFor('login', this.launch)} in a terminal`)
  }
}
