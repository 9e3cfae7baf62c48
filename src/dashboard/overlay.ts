import { CLIENT_SPELLINGS } from '../config/entries.ts'
import { type Environment, expandVariables } from '../config/variables.ts'
import { asMap, isSame } from '../config-edit/text/values.ts'
import { isObject, type JsonObject } from '../support/json.ts'
import { LOCAL_FIELDS, REMOTE_FIELDS, transportOf } from './form/form-fields.ts'

// The form never holds a stored entry, which may have secrets. So a field that it leaves blank is not a removal.

const ONLY_LOCAL = [...LOCAL_FIELDS, 'envFrom', 'allowEmpty', 'envFromTimeoutMs']
const ONLY_REMOTE = [...REMOTE_FIELDS, 'oauth']

export interface Judge {
  /** Decides on a stored value that the form leaves blank. */
  keeps(path: string[]): boolean
  /** Whether the form only says again what is stored. */
  repeats?(old: unknown, next: unknown): boolean
}

/** `stored` with the values of `given`. Maps are merged, and a list is one value. */
export function overlay(
  stored: JsonObject,
  given: JsonObject,
  judge: Judge,
  path: string[] = [],
): JsonObject {
  const unused = new Map(Object.entries(given).map((pair) => [meaningOf(pair[0], path), pair]))
  const kept = Object.entries(stored).flatMap(([key, old]): [string, unknown][] => {
    const name = meaningOf(key, path)
    const [, next] = unused.get(name) ?? []
    unused.delete(name)
    if (isObject(old) && !isBlank(old) && isObject(next ?? {})) {
      const map = overlay(old, asMap(next), judge, [...path, key.trim()])
      return isBlank(map) ? [] : [[key, map]]
    }
    if (!isBlank(next)) return [[key, judge.repeats?.(old, next) ? old : next]]
    if (isBlank(old)) return [[key, next ?? old]]
    return judge.keeps([...path, path.length === 0 ? name : key.trim()]) ? [[key, old]] : []
  })
  return Object.fromEntries([...kept, ...unused.values()])
}

/**
 * To Test a stored server, its user types the secret again, and the page makes that a reference to one of `secrets`.
 * Written down, it would trade a value that works for a variable that is not set.
 */
export function repeatsSecret(old: unknown, next: unknown, secrets: Environment): boolean {
  const { fields, used } = expandVariables({ value: next }, { ...process.env, ...secrets })
  const isTyped = Object.keys(used).some((name) => Object.hasOwn(secrets, name))
  return isTyped && isSame(fields, expandVariables({ value: old }, process.env).fields)
}

/** The stored fields that would break the new launch, or send a credential to another host. */
export function unfitFields(old: JsonObject, server: JsonObject): string[] {
  const [wasLocal, isLocal] = [old, server].map((fields) => transportOf(fields) === 'stdio')
  const isSameTarget = isLocal
    ? String(old.command).trim() === String(server.command).trim()
    : originOf(old.url) === originOf(server.url)
  return [
    ...(isSameTarget ? [] : isLocal ? ['args'] : ['headers', 'oauth']),
    ...(wasLocal === isLocal ? [] : wasLocal ? ONLY_LOCAL : ONLY_REMOTE),
  ]
}

/** Two keys that mean the same are one field. */
function meaningOf(key: string, [parent]: string[]): string {
  const name = key.trim()
  if (parent) return parent === 'headers' ? name.toLowerCase() : name
  return Object.entries(CLIENT_SPELLINGS).find(([theirs]) => theirs === name)?.[1] ?? name
}

function isBlank(value: unknown): boolean {
  return [undefined, null, '', [], {}].some((blank) => isSame(value, blank))
}

function originOf(url: unknown): unknown {
  return URL.canParse(String(url)) ? new URL(String(url)).origin : url
}
