import { createHash } from 'node:crypto'
import { statSync } from 'node:fs'
import { join } from 'node:path'
import type { AuthorizationServerMetadata, OAuthClientInformationMixed } from '@modelcontextprotocol/client'
import envPaths from 'env-paths'
import type { HttpLaunch, Launch, OAuthSettings } from '../../config/types.ts'
import { codeOf, messageOf } from '../../support/errors.ts'
import { forShell } from '../../support/text.ts'
import { readLatest } from './unsaved.ts'

export const FORMAT_VERSION = 1

/** A remote server that one can sign in to. */
export type OAuthLaunch = HttpLaunch & { oauth: OAuthSettings }

export interface Tokens {
  access: string
  refresh?: string
  /** In milliseconds since 1970, a little before the access token expires. */
  renewAt?: number
}

export interface SignIn {
  /** New at each login, and kept by a refresh. It names nobody. */
  account: string
  authorizationServer: AuthorizationServerMetadata
  /** A configured client's secret is left out: it stays in the config. */
  client: OAuthClientInformationMixed
  resource?: string
  scope?: string
  requestedScope?: string
  /** Absent once the authorization server has refused to renew them. */
  tokens?: Tokens
}

/** What the server asked for when it refused a request, kept for the next login. */
export interface Challenge {
  resourceMetadataUrl?: string
  scope?: string
  /** From `insufficient_scope`, together with what had been granted. */
  widerScope?: string
}

export interface Credentials {
  signIn?: SignIn
  challenge?: Challenge
}

export function usesOAuth(launch: Launch): launch is OAuthLaunch {
  return launch.transport !== 'stdio' && launch.oauth !== undefined
}

/** The account last read for each entry. Every change replaces the file, and so its stamp. */
const accounts = new WeakMap<Launch, { file: string; stamp?: string; account: string }>()

/** Differs after each login and logout, and is empty when signed out. A catalog belongs to one value. */
export function accountOf(launch: Launch): string {
  if (!usesOAuth(launch)) return ''
  try {
    const known = accounts.get(launch)
    const file = known?.file ?? credentialsFile(launch)
    const stats = statSync(file, { throwIfNoEntry: false })
    const stamp = stats && `${stats.ino} ${stats.size} ${stats.ctimeMs}`
    if (known && known.stamp === stamp) return known.account
    const account = readCredentials(launch).signIn?.account ?? ''
    accounts.set(launch, { file, stamp, account })
    return account
  } catch {
    // A request to the server reports the file.
    return 'unreadable'
  }
}

/** Ties a file to one entry and its whole URL, without storing a URL that may hold a key. */
export function bindingOf({ url, oauth }: OAuthLaunch): string {
  return createHash('sha256')
    .update(`${oauth.serverName}\n${new URL(url).href}`)
    .digest('hex')
}

/** In the data folder: the cache may be wiped, and config folders get published with dotfiles. */
export function credentialsFolder(): string {
  return join(envPaths('lazy-mcp', { suffix: '' }).data, 'credentials')
}

export function credentialsFile(launch: OAuthLaunch): string {
  const name = `${launch.oauth.serverName}-${bindingOf(launch).slice(0, 16)}.json`
  return join(credentialsFolder(), name)
}

/** Throws for a file that is there and cannot be used, since going on signed out would be another account. */
export function readCredentials(launch: OAuthLaunch): Credentials {
  const file = credentialsFile(launch)
  try {
    const { version, binding, signIn, challenge } = JSON.parse(readLatest(file))
    if (version > FORMAT_VERSION) throw new Error('a newer lazy-mcp wrote them')
    if (version !== FORMAT_VERSION || (signIn && !isWhole(signIn))) throw new SyntaxError()
    if (binding !== bindingOf(launch)) throw new Error('they belong to another server')
    return { signIn, challenge }
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return {}
    // The parser's message would quote a token.
    const cause =
      error instanceof SyntaxError || error instanceof TypeError ? 'the file is damaged' : messageOf(error)
    throw new Error(
      `the credentials in ${file} cannot be used (${cause}). ${commandFor('logout', launch)} removes them`,
    )
  }
}

/** The command as the user would type it. */
export function commandFor(verb: 'login' | 'logout', { oauth }: OAuthLaunch): string {
  const { serverName, configFlags } = oauth
  const words = serverName.startsWith('-') ? [...configFlags, '--', serverName] : [serverName, ...configFlags]
  return `\`lazy-mcp ${verb} ${words.map(forShell).join(' ')}\``
}

function isWhole({ account, authorizationServer, client, tokens }: SignIn): boolean {
  const texts = [account, authorizationServer.token_endpoint, client.client_id, tokens ? tokens.access : '']
  return texts.every((text) => typeof text === 'string')
}
