import { createInterface } from 'node:readline'
import type { Config } from '../../config/types.ts'
import type { Backend } from '../../gateway/backend.ts'
import { Gateway } from '../../gateway/gateway.ts'
import { messageOf, UsageError } from '../../support/errors.ts'
import { logToStderr } from '../../support/product.ts'
import { Secrets } from '../../support/secrets.ts'
import { plural } from '../../support/text.ts'
import { credentialsFile, type OAuthLaunch, usesOAuth } from '../../transport/auth/credentials.ts'
import { credentialsNamed, readSignIn, standIn } from '../../transport/auth/left-behind.ts'
import { revoke } from '../../transport/auth/revoke.ts'
import { type AskUser, signIn } from '../../transport/auth/sign-in.ts'
import { describeFailure, hideSignIn } from '../../transport/auth/tokens.ts'
import { removeCredentials } from '../../transport/auth/update.ts'
import { asCommand } from '../advice.ts'
import { resultReport } from '../reports.ts'
import { type ConfigOptions, hostFor, loadConfig } from '../setup.ts'
import { print } from '../terminal.ts'
import { openBrowser } from './login-browser.ts'

export async function login(server: string, options: ConfigOptions & { open: boolean }): Promise<void> {
  const { gateway, backend, launch } = await find(server, await loadConfig(options), options)
  const done = new AbortController()
  try {
    await signIn(launch, backend.secrets, atTerminal(server, options.open, done.signal))
  } catch (error) {
    throw new Error(`cannot sign in to "${server}": ${describeFailure(error, backend.secrets)}`)
  } finally {
    done.abort()
  }
  // Proves that the server takes the token, and gives the new account its catalog.
  const answer = await gateway.handle({ connect: server }, { identity: gateway })
  await gateway.close()
  if (answer.result.isError) throw new Error(`signed in, but: ${resultReport(answer)}`)
  print(`Signed in to "${server}". It has ${plural(Number(answer.data?.tools), 'tool')}.`)
}

export async function logout(server: string, options: ConfigOptions): Promise<void> {
  const files = credentialsNamed(server)
  // An entry that was renamed, removed or turned off has left its tokens under this name.
  const entry = await find(server, await loadConfig(options), options).catch((error: unknown) =>
    files.length > 0 ? undefined : Promise.reject(error),
  )
  const own = entry && credentialsFile(entry.launch)
  let count = 0
  for (const file of own ? [own] : files) {
    const removed = await removeCredentials(file, () => readSignIn(file, entry?.launch))
    if (removed) count++
    if (!removed?.signIn?.tokens) continue
    const secrets = entry?.backend.secrets ?? new Secrets()
    hideSignIn(removed.signIn, secrets)
    await revoke(
      entry?.launch ?? standIn(server, removed.signIn),
      removed.signIn,
      removed.signIn.tokens,
    ).catch((error: unknown) => {
      logToStderr(`the tokens are deleted here, but were not revoked: ${describeFailure(error, secrets)}`)
    })
  }
  print(count > 0 ? `Signed out of "${server}".` : `Not signed in to "${server}".`)
  for (const other of own ? files.filter((file) => file !== own) : [])
    logToStderr(
      `${other} is for a server of this name at another URL. Delete it if you no longer use that one.`,
    )
}

async function find(
  server: string,
  config: Config,
  options: ConfigOptions,
): Promise<{ gateway: Gateway; backend: Backend; launch: OAuthLaunch }> {
  const gateway = new Gateway(config, { ...hostFor(options), formatCall: asCommand, waitsForStarts: true })
  try {
    const backend = gateway.registry.get(server)
    const { launch } = backend.config
    if (usesOAuth(launch)) return { gateway, backend, launch }
    const why =
      launch.transport === 'stdio'
        ? 'it runs as a command, and takes its credentials from env or envFrom'
        : 'its entry has an Authorization header, a user in its url, or oauth: false'
    throw new Error(`Server "${server}" has no sign-in: ${why}.`)
  } catch (error) {
    throw new UsageError(messageOf(error))
  }
}

function atTerminal(server: string, opens: boolean, done: AbortSignal): AskUser {
  return (page, paste) => {
    print(
      `To sign in to "${server}", open this address:\n\n  ${page.href}\n\n` +
        'A browser on another machine ends on a page that does not load. Paste the address of that page here.',
      process.stderr,
    )
    if (opens) openBrowser(page)
    createInterface({ input: process.stdin, signal: done }).on('line', (line) => {
      if (line.trim() && !paste(line))
        logToStderr(
          'that is not where this sign-in ended. Paste the whole address, with its code= and state=.',
        )
    })
    // An open pipe would keep us running.
    done.addEventListener('abort', () => process.stdin.destroy())
  }
}
