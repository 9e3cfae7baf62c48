import { checkServer } from '../config/check.ts'
import { isReference, joinParts, readClientText } from '../config/references.ts'
import { REFERENCE } from '../config/variables.ts'
import { asList, asMap, compact } from '../config-edit/text/values.ts'
import { isObject, type JsonObject, mapStrings } from '../support/json.ts'
import type { ClientFormat } from './format.ts'

export interface Movable {
  /** The entry for our config. */
  server: JsonObject
  /** The variables that it needs from the client, and whether each is optional. */
  variables: Map<string, boolean>
}

const CARRIED = [
  'transport',
  'command',
  'args',
  'env',
  'cwd',
  'url',
  'headers',
  'startupTimeoutMs',
  'includeTools',
  'excludeTools',
]
const CREDENTIAL_HEADER = /auth|key|token|secret/i
const LOOPBACK = /^https?:\/\/(?:localhost|127\.0\.0\.1|\[::1\])(?:[:/]|$)/i
/** Other text that only looks like a variable may be part of a password, and is not quoted. */
const CLIENT_VARIABLE = /^\$?\{(?:input:|file:|workspaceFolder|userHome)[\w./~-]*\}$/

/** A client's entry as one of ours, with its references kept. Text says why it cannot be one. */
export function toServer(
  format: ClientFormat,
  serverName: string,
  entry: JsonObject,
  denied: string[],
): Movable | string {
  const { [format.callTimeout?.field ?? '']: timeout, ...rest } = entry
  const { inherits, disabled: _off, ...fields } = format.read(rest)
  const given = compact(fields)
  const foreign = Object.keys(given).find(
    (field) => !CARRIED.includes(field) && !format.passedOn?.includes(field) && given[field] !== false,
  )
  if (foreign) return `only ${format.title} can honour its ${foreign}`
  if (asList(inherits).some((name) => typeof name !== 'string' || !/^[A-Za-z_]\w*$/.test(name)))
    return `only ${format.title} can supply its variables`
  if (given.url && !given.command) {
    const hasCredential = Object.keys(asMap(given.headers)).some((name) => CREDENTIAL_HEADER.test(name))
    if (!hasCredential && !LOOPBACK.test(String(given.url)))
      return `it may sign in through ${format.title}, which keeps the tokens`
  }

  const variables = new Map(asList(inherits).map((name) => [String(name), true]))
  const unknown: string[] = []
  const carried = Object.fromEntries(Object.entries(given).filter(([field]) => CARRIED.includes(field)))
  const translated = mapStrings(carried, (text) => {
    const parts = readClientText(text, format.references ?? format.variables?.pattern, unknown)
    for (const { name, fallback } of parts.filter(isReference))
      variables.set(name, variables.get(name) || fallback !== undefined)
    return joinParts(parts)
  })
  const passed = Object.fromEntries(asList(inherits).map((name) => [name, `\${${name}:-}`]))
  const server = compact({
    serverName,
    ...translated,
    env: isObject(translated.env ?? {}) ? { ...passed, ...asMap(translated.env) } : translated.env,
    // Without a limit of its own, a call ends when the client gives up, as before.
    toolCallTimeoutMs: Number(timeout ?? 0) * (format.callTimeout?.unitMs ?? 1),
    excludeTools: [...new Set([...[given.excludeTools ?? []].flat(), ...denied])],
  })
  if (unknown[0])
    return `only ${format.title} can fill in ${CLIENT_VARIABLE.test(unknown[0]) ? unknown[0] : 'its variables'}`
  const url = String(server.url).startsWith('${')
    ? 'http://unknown'
    : mapStrings(server.url, (text) => text.replace(REFERENCE, '0'))
  const [problem] = checkServer({ ...server, url }).problems
  return problem ? `in our config, its ${problem.path[0]} ${problem.message}` : { server, variables }
}
