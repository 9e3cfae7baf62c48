// A sign-in outlives its entry in the config, and `logout` must still reach it.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { namesIn } from '../../support/owner.ts'
import {
  type Credentials,
  credentialsFolder,
  type OAuthLaunch,
  readCredentials,
  type SignIn,
} from './credentials.ts'

/** The files of a server name, whatever URL each was for. */
export function credentialsNamed(server: string): string[] {
  const isIts = (name: string): boolean =>
    name.startsWith(`${server}-`) && /^[0-9a-f]{16}\.json/.test(name.slice(server.length + 1))
  const names = namesIn(credentialsFolder()).filter(isIts)
  return [...new Set(names.map((name) => join(credentialsFolder(), name.replace(/(?<=\.json).*/, ''))))]
}

/** Undefined for a file that holds no sign-in, and empty for one that cannot be used. */
export function readSignIn(file: string, launch?: OAuthLaunch): { signIn?: SignIn } | undefined {
  try {
    const { signIn } = launch
      ? readCredentials(launch)
      : (JSON.parse(readFileSync(file, 'utf8')) as Credentials)
    return signIn && { signIn }
  } catch {
    // Removing is the cure for such a file.
    return {}
  }
}

/** Enough of an entry that is gone to revoke its tokens, where its login got them. */
export function standIn(serverName: string, { authorizationServer }: SignIn): OAuthLaunch {
  const oauth = { serverName, configFlags: [] }
  return { transport: 'streamable-http', url: authorizationServer.issuer, headers: {}, oauth }
}
