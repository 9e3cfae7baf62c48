import * as v from 'valibot'
import { isObject, type JsonObject } from '../support/json.ts'
import { oneLine } from '../support/text.ts'
import { checkServer, checkSettings, hasOwnAuthorization } from './check.ts'
import { listEntries, type RawEntry } from './entries.ts'
import { flag, text } from './fields.ts'
import { isKnownStateless } from './known-stateless.ts'
import { type ServerEntry, type Settings, settingsSchema } from './schema.ts'
import type { Config, InactiveServer, Launch, OAuthSettings, Path, Problem, ServerConfig } from './types.ts'
import { type Environment, type Expansion, expandVariables } from './variables.ts'

export interface ConfigSource {
  /** Where a field stands, such as `config.yml:12`. */
  locate(path: Path): string
  /** The values for `${VAR}`. Without it, text is taken as it is. */
  environment?: Environment
  /** The flags that name this config on the command line. The default file needs none. */
  flags?: string[]
}

const MAX_PROBLEMS_SHOWN = 5

/** Turns a config as written into one with every default resolved. What is wrong is reported, never thrown. */
export function resolveConfig(raw: unknown, source: ConfigSource): Config {
  const root = isObject(raw) ? raw : {}
  const { servers: _list, mcpServers, ...topLevel } = root
  const expanded = expand(topLevel, source)
  const { settings, problems } = checkSettings(expanded.fields)
  const listed = listEntries(root)

  const unset = expanded.problems.filter(({ path }) => Object.hasOwn(settingsSchema.entries, String(path[0])))
  const wrong = [...unset, ...listed.problems]
  // A client's file holds the client's other settings too.
  wrong.push(...problems.filter(({ message }) => !mcpServers || !message.endsWith('Remove it')))
  if (!isObject(raw ?? {})) wrong.push({ path: [], message: 'must be a map that holds servers: [...]' })

  // To ignore one of these would give servers the secrets, or the model the tools, that it was meant to keep from them.
  const leaks = wrong.filter(
    ({ path, message }) => path[0] === 'withholdEnv' || message.includes('withholdEnv'),
  )
  const strayFilters = wrong
    .filter(({ path }) => path.length === 1 && /^(?:in|ex)cludeTools$/.test(String(path[0])))
    .map(({ path }) => ({ path, message: 'belongs in the entry of a server. Move it there' }))

  const config: Config = {
    servers: [],
    inactive: [],
    warnings: wrong
      .filter(({ path }) => ![...leaks, ...strayFilters].some((fault) => fault.path === path))
      .map((problem) => `${explain([problem], [], source)} It is ignored.`),
    outputGuard: settings.outputGuard,
    freezeDirectTools: settings.freezeDirectTools,
  }
  const taken = new Set<string>()
  for (const entry of listed.entries) {
    const server = resolveEntry(entry, settings, taken, source)
    const faults =
      'launch' in server ? [...strayFilters, ...(server.launch.transport === 'stdio' ? leaks : [])] : []
    if (!('launch' in server)) config.inactive.push(server)
    else if (faults.length > 0) {
      const { name, failOnStartupError } = server
      config.inactive.push({ name, problem: explain(faults, [], source), failOnStartupError })
    } else config.servers.push(server)
  }
  return config
}

function resolveEntry(
  raw: RawEntry,
  settings: Settings,
  taken: Set<string>,
  source: ConfigSource,
): ServerConfig | InactiveServer {
  const { fields, used, problems: unset } = expand(raw.fields, source)
  const name =
    oneLine(v.is(text, fields.serverName) ? String(fields.serverName) : '', 40) || formatPath(raw.path)
  if (isOn(fields.disabled)) return { name, failOnStartupError: false }

  const checked = checkServer(fields)
  const problems = [raw.problems, unset].find((found) => found.length > 0) ?? checked.problems
  if (taken.has(name))
    problems.push({ path: ['serverName'], message: 'is taken by an earlier entry. Rename one' })
  taken.add(name)
  if (!checked.entry || problems.length > 0) {
    const problem = explain(problems, raw.path, source)
    return { name, problem, failOnStartupError: isOn(fields.failOnStartupError) }
  }
  return toServer(checked.entry, settings, used, source)
}

function toServer(
  entry: ServerEntry,
  settings: Settings,
  variables: Record<string, string>,
  source: ConfigSource,
): ServerConfig {
  const { lifecycle, toolCallTimeoutMs, startupTimeoutMs, reconnect, failOnStartupError } = entry
  const { includeTools, excludeTools, searchKeywords, shared, debug } = entry
  const idleMinutes = entry.idleTimeout ?? (lifecycle === 'lazy' ? settings.idleTimeout : 0)
  const fromCode = settings.idleWindowMs?.(entry)
  const launch = toLaunch(entry, settings, source)
  return {
    name: entry.serverName,
    launch,
    lifecycle,
    idleMs: typeof fromCode === 'number' && fromCode >= 0 ? fromCode : idleMinutes * 60_000,
    hasOwnIdleTimeout: entry.idleTimeout != null,
    toolCallTimeoutMs,
    startupTimeoutMs,
    failureBackoffMs: settings.failureBackoffMs,
    reconnect,
    failOnStartupError,
    directTools: entry.directTools ?? settings.directTools,
    includeTools,
    excludeTools,
    searchKeywords,
    stateless: entry.stateless ?? isKnownStateless(launch),
    shared,
    debug,
    variables,
  }
}

function toLaunch(entry: ServerEntry, { withholdEnv }: Settings, source: ConfigSource): Launch {
  const { transport, url, headers, command, args, env, envFrom, allowEmpty, envFromTimeoutMs, cwd } = entry
  if (url && transport !== 'stdio') {
    return { transport: transport ?? 'streamable-http', url, headers, oauth: toOAuth(entry, source) }
  }
  const place = {
    command: command ?? '',
    cwd: cwd || undefined,
    withheld: withholdEnv.length > 0 ? withholdEnv : undefined,
  }
  return { transport: 'stdio', ...place, args, env, envFrom, allowEmpty, envFromTimeoutMs }
}

function toOAuth(entry: ServerEntry, { flags = [] }: ConfigSource): OAuthSettings | undefined {
  const { serverName, oauth } = entry
  if (oauth?.enabled === false || hasOwnAuthorization(entry)) return undefined
  if (!oauth) return { serverName, configFlags: flags }
  return {
    serverName,
    configFlags: flags,
    clientId: oauth.clientId ?? undefined,
    clientSecret: oauth.clientSecret ?? undefined,
    clientMetadataUrl: oauth.clientMetadataUrl ?? undefined,
    issuer: oauth.issuer ?? undefined,
    supportsS256: oauth.supportsS256 ?? undefined,
    callbackIssuer: (oauth.callbackIssuer ?? undefined) as OAuthSettings['callbackIssuer'],
    resource: oauth.resource ?? undefined,
    sendResource: oauth.sendResource ?? undefined,
    offlineAccess: oauth.offlineAccess ?? undefined,
    authorizationParams: oauth.authorizationParams ?? undefined,
    redirectUri: oauth.callbackPort
      ? `http://localhost:${oauth.callbackPort}/callback`
      : (oauth.redirectUri ?? undefined),
    scope: [...oauth.scopes, ...oauth.scope].join(' ') || undefined,
  }
}

function expand(fields: JsonObject, { environment }: ConfigSource): Expansion {
  return environment ? expandVariables(fields, environment) : { fields, used: {}, problems: [] }
}

function isOn(value: unknown): boolean {
  return v.safeParse(flag, value).output === true
}

function explain(problems: Problem[], parent: Path, source: ConfigSource): string {
  return problems
    .slice(0, MAX_PROBLEMS_SHOWN)
    .map(({ path, message }) => {
      const field = formatPath(path) || formatPath(parent) || 'the config'
      return `${source.locate([...parent, ...path])}: ${field} ${message}${message.endsWith('?') ? '' : '.'}`
    })
    .join(' ')
}

function formatPath(path: Path): string {
  // A key such as "TOKEN=abc" or "Authorization: abc" is a mistyped pair, and its value may be secret.
  const shown = (key: string): string => oneLine(key.replace(/([=:\s]).+/s, '$1…'), 60)
  return path
    .map((key, at) => (typeof key === 'number' ? `[${key}]` : `${at ? '.' : ''}${shown(key)}`))
    .join('')
}
