import { isObject, type JsonObject } from '../support/json.ts'
import type { Path, Problem } from './types.ts'

/** One server as it was written, under our field names. */
export interface RawEntry {
  path: Path
  fields: JsonObject
  problems: Problem[]
}

/** What clients keep beside a server for their own use. */
export const CLIENT_FIELDS = ['autoApprove', 'alwaysAllow', 'alwaysLoad', 'trust', 'description', 'timeout']

export const CLIENT_SPELLINGS = {
  type: 'transport',
  httpUrl: 'url',
  serverUrl: 'url',
  disabledTools: 'excludeTools',
}

/** Finds the servers in a row's `servers` list, or in a client's map of them. */
export function listEntries(raw: JsonObject): { entries: RawEntry[]; problems: Problem[] } {
  const entries: RawEntry[] = []
  const problems: Problem[] = []
  for (const key of ['servers', 'mcpServers']) {
    const group = raw[key] ?? []
    if (Array.isArray(group)) {
      group.forEach((item, index) => void entries.push(toEntry([key, index], item, {})))
    } else if (isObject(group)) {
      for (const [name, item] of Object.entries(group)) {
        entries.push(toEntry([key, name], item, { serverName: name }))
      }
    } else {
      problems.push({ path: [key], message: 'must be a list of servers' })
    }
  }
  return { entries, problems }
}

function toEntry(path: Path, item: unknown, implied: JsonObject): RawEntry {
  if (!isObject(item)) {
    const message = 'must be a map with serverName and a command or url'
    return { path, fields: implied, problems: [{ path: [], message }] }
  }
  const fields = { ...implied }
  for (const [name, value] of Object.entries(item)) fields[name.trim()] = value
  for (const name of CLIENT_FIELDS) delete fields[name]
  for (const [theirs, ours] of Object.entries(CLIENT_SPELLINGS)) {
    if (!(theirs in fields) || (ours in fields && fields[ours] !== fields[theirs])) continue
    fields[ours] = fields[theirs]
    delete fields[theirs]
  }
  if (typeof fields.enabled === 'boolean') {
    fields.disabled ||= !fields.enabled
    delete fields.enabled
  }
  if (typeof fields.transport === 'string' && /^\s*(?:http|streamable_?http)\s*$/i.test(fields.transport))
    fields.transport = 'streamable-http'
  return { path, fields, problems: [] }
}
