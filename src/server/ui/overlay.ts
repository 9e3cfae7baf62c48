import { asMap, isSame } from '../../adopt/text/values.ts'
import { CLIENT_SPELLINGS } from '../../config/entries.ts'
import { isObject, type JsonObject } from '../../support/json.ts'
import { LOCAL_FIELDS, REMOTE_FIELDS, transportOf } from '../../web/model/form-fields.ts'

// The form never holds a stored entry, which may have secrets. So a field that it leaves blank is not a removal.

const ONLY_LOCAL = [...LOCAL_FIELDS, 'envFrom', 'allowEmpty', 'envFromTimeoutMs']
const ONLY_REMOTE = [...REMOTE_FIELDS, 'oauth']

/** Decides on a stored value that the form leaves blank. */
type Keeps = (path: string[]) => boolean

/** `stored` with the values of `given`. Maps are merged, and a list is one value. */
export function overlay(
  stored: JsonObject,
  given: JsonObject,
  keeps: Keeps,
  path: string[] = [],
): JsonObject {
  const unused = new Map(Object.entries(given).map((pair) => [meaningOf(pair[0], path), pair]))
  const kept = Object.entries(stored).flatMap(([key, old]): [string, unknown][] => {
    const name = meaningOf(key, path)
    const [, next] = unused.get(name) ?? []
    unused.delete(name)
    if (isObject(old) && !isBlank(old) && isObject(next ?? {})) {
      const map = overlay(old, asMap(next), keeps, [...path, key.trim()])
      return isBlank(map) ? [] : [[key, map]]
    }
    if (!isBlank(next)) return [[key, next]]
    if (isBlank(old)) return [[key, next ?? old]]
    return keeps([...path, path.length === 0 ? name : key.trim()]) ? [[key, old]] : []
  })
  return Object.fromEntries([...kept, ...unused.values()])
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
