import * as v from 'valibot'
import { isObject, type JsonObject } from '../support/json.ts'
import { nearest } from '../support/suggest.ts'
import {
  oauthSchema,
  outputGuardSchema,
  reconnectSchema,
  type ServerEntry,
  type Settings,
  serverSchema,
  settingsSchema,
} from './schema.ts'
import type { Path, Problem } from './types.ts'

/** Checks one server entry. It is usable only when there is no problem. */
export function checkServer(raw: JsonObject): { entry?: ServerEntry; problems: Problem[] } {
  const parsed = v.safeParse(serverSchema, raw, { abortPipeEarly: true })
  const problems = [
    ...unknownFields(raw, serverSchema.entries, []),
    ...unknownFields(raw.reconnect, reconnectSchema.entries, ['reconnect']),
    ...unknownFields(raw.oauth, oauthSchema.entries, ['oauth']),
    ...(parsed.success ? conflicts(parsed.output) : parsed.issues.map(toProblem)),
  ]
  return parsed.success && problems.length === 0 ? { entry: parsed.output, problems } : { problems }
}

/** Checks the top level. A wrong setting keeps its default. */
export function checkSettings(raw: JsonObject): { settings: Settings; problems: Problem[] } {
  const wrong = v.safeParse(settingsSchema, raw, { abortPipeEarly: true }).issues?.map(toProblem) ?? []
  const right = Object.entries(raw).filter(([name]) => !wrong.some(({ path }) => path[0] === name))
  return {
    settings: v.parse(settingsSchema, Object.fromEntries(right)),
    problems: [
      ...unknownFields(raw, { ...settingsSchema.entries, servers: true, mcpServers: true }, []),
      ...unknownFields(raw.outputGuard, outputGuardSchema.entries, ['outputGuard']),
      ...wrong,
    ],
  }
}

export function hasOwnAuthorization({ url, headers }: ServerEntry): boolean {
  return (
    Object.keys(headers).some((name) => /^authorization$/i.test(name)) ||
    Boolean(url && new URL(url).username)
  )
}

function toProblem(issue: v.BaseIssue<unknown>): Problem {
  return { path: issue.path?.map(({ key }) => key as string | number) ?? [], message: issue.message }
}

/** A misspelt `excludeTools` must not pass in silence. Names that start with `x-` or `$` are the user's own. */
function unknownFields(raw: unknown, known: object, parent: Path): Problem[] {
  if (!isObject(raw)) return []
  return Object.keys(raw)
    .filter((name) => !Object.hasOwn(known, name) && !/^(?:x-|\$)/.test(name))
    .map((name) => {
      const [meant] = nearest(name, Object.keys(known))
      return {
        path: [...parent, name],
        message: `is not a known field. ${meant ? `Did you mean ${meant}?` : 'Remove it'}`,
      }
    })
}

function conflicts(entry: ServerEntry): Problem[] {
  const problems: Problem[] = []
  const refuse = (when: unknown, path: Path, message: string): void => {
    if (when) problems.push({ path, message })
  }
  const { transport, command, url, env, envFrom, allowEmpty, reconnect, oauth } = entry
  const http = transport ? transport !== 'stdio' : Boolean(url)
  refuse(!transport && command && url, ['url'], 'stands beside command. Remove one, or set transport')
  refuse(http && !url, ['url'], "is missing. Add the server's URL")
  refuse(!http && !command, ['command'], 'is missing. Add the program to run, or a url for a remote server')
  refuse(http && Object.keys(envFrom).length, ['envFrom'], 'works only with a command. Use headers instead')
  if (oauth?.enabled) {
    refuse(!http, ['oauth'], 'works only with a url. Remove it')
    refuse(
      hasOwnAuthorization(entry),
      ['oauth'],
      'stands beside an Authorization header or a user in url. Remove one',
    )
    refuse(
      oauth.clientSecret && !oauth.clientId,
      ['oauth', 'clientId'],
      'is missing beside clientSecret. Add it',
    )
    refuse(
      oauth.redirectUri && oauth.callbackPort,
      ['oauth', 'callbackPort'],
      'stands beside redirectUri. Remove one',
    )
  }
  for (const name of Object.keys(envFrom)) {
    refuse(Object.hasOwn(env, name), ['envFrom', name], 'is also set in env. Remove one of the two')
  }
  for (const name of allowEmpty) {
    refuse(!Object.hasOwn(envFrom, name), ['allowEmpty'], `names ${name}, which envFrom lacks. Remove it`)
  }
  refuse(
    reconnect.initialDelayMs > reconnect.maxDelayMs,
    ['reconnect', 'initialDelayMs'],
    'is above maxDelayMs. Lower it',
  )
  return problems
}
