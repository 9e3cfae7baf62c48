import { unescape as percentDecode } from 'node:querystring'
import type { Launch, Variables } from '../config/types.ts'
import { Secrets } from '../support/secrets.ts'

/** What a server inherits outside DSH: all that we inherited, less our own token. */
export function inheritedEnvironment(): Variables {
  return environmentWithout(/^LAZY_MCP_TOKEN$/i)
}

/** What a server of a DSH profile inherits, as from the native client. */
export function scrubbedEnvironment(): Variables {
  return environmentWithout(/KEY|PASSWORD|SECRET|TOKEN|^DSH_/i)
}

/** Windows ignores the case of a variable's name. */
export function withhold(inherited: Variables, names: string[] = []): Variables {
  const fold = (name: string): string => (process.platform === 'win32' ? name.toUpperCase() : name)
  const withheld = new Set(names.map(fold))
  return Object.fromEntries(Object.entries(inherited).filter(([name]) => !withheld.has(fold(name))))
}

/** The secrets that a launch hands to its server. `envFrom` adds its own at each start. */
export function secretsOf(launch: Launch, inherited: Variables, expanded: Variables = {}): Secrets {
  const secrets = new Secrets()
  const configured = launch.transport === 'stdio' ? launch.env : launch.headers
  for (const [name, value] of [...Object.entries(expanded), ...Object.entries(configured)]) {
    secrets.addConfigured(name, value)
  }
  if (launch.transport === 'stdio') {
    secrets.addArguments(launch.args)
    for (const [name, value] of Object.entries(inherited)) secrets.addInherited(name, value)
  } else {
    secrets.addEmbedded('url', launch.url)
    const user = userOf(launch.url)
    secrets.addCertain('url password', user?.password ?? '')
    secrets.addCertain('url credentials', user?.basic ?? '')
    secrets.addCertain('clientSecret', launch.oauth?.clientSecret ?? '')
    // Some services put their key in the path.
    for (const [part] of new URL(launch.url).pathname.matchAll(/[^/]{20,}/g))
      secrets.addConfigured('url', part)
  }
  return secrets
}

/** The credentials that a URL has before its host. `basic` is their form in a header. */
export function userOf(url: string): { password: string; basic: string } | undefined {
  const { username, password } = new URL(url)
  if (!username) return undefined
  const basic = Buffer.from(percentDecode(`${username}:${password}`)).toString('base64')
  return { password: percentDecode(password), basic }
}

function environmentWithout(names: RegExp): Variables {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !names.test(name))) as Variables
}
