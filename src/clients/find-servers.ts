import type { Draft } from '../config-edit/draft.ts'
import { asMap, isSame } from '../config-edit/text/values.ts'
import { isObject, type JsonObject } from '../support/json.ts'
import type { ClientFormat, ServerMap } from './format.ts'

export interface FoundServer extends ServerMap {
  server: string
  entry: JsonObject
}

/** Each server in a client's file, with the path of its own entry. */
export function findServers(draft: Draft, { key, innerMaps }: ClientFormat): FoundServer[] {
  if (!isObject(draft.value ?? {}))
    throw draft.fault([], `the file must hold a map with "${key}" at its top.`)
  const inner = innerMaps?.(draft.value) ?? []
  const isInnerMap = ({ path }: FoundServer): boolean =>
    path.length === inner[0]?.path.length && inner.some((map) => isSame(map.path, path))
  return [{ path: [key] }, ...inner]
    .flatMap((map) => {
      const servers = draft.get(map.path) ?? {}
      if (!isObject(servers)) throw draft.fault(map.path, `${key} must be a map from names to servers.`)
      return Object.entries(servers).map(([server, entry]) => ({
        ...map,
        server,
        path: [...map.path, server],
        entry: asMap(entry),
      }))
    })
    .filter((found) => !isInnerMap(found))
}
