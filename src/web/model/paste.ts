import { FORMATS } from '../../clients/formats/index.ts'
import type { ClientName } from '../../clients/names.ts'
import { NATIVE_CLIENT, ROW_ID } from '../../config/dsh-names.ts'
import { CLIENT_FIELDS, listEntries } from '../../config/entries.ts'
import { settingsSchema } from '../../config/schema.ts'
import { parseDocument } from '../../config-edit/text/document.ts'
import { asList, asMap, compact, getIn } from '../../config-edit/text/values.ts'
import { fromRowValue, holdsExpression } from '../../dashboard/form/expressions.ts'
import { t } from '../../dashboard/language.ts'
import { isObject, type JsonObject } from '../../support/json.ts'
import { readCommandLine } from './command-line.ts'
import { type Entry, toEntry } from './entry.ts'
import { fromClient, guessClient, isOpencode } from './paste-client.ts'

export interface Sheet {
  entries: Entry[]
  /** The top level of a pasted config of ours. */
  settings: JsonObject
}

const MAX_PASTE_MIB = 4
const CLIENT_OF_KEY: Record<string, ClientName> = {
  [FORMATS.codex.key]: 'codex',
  [FORMATS.vscode.key]: 'vscode',
}

/** Reads any client's config, DSH rows, our own config or a command line. Throws what a person can act on. */
export function readPaste(pasted: string): Sheet {
  if (pasted.length > MAX_PASTE_MIB * 2 ** 20) throw new Error(t('That is over the limit of 4 MiB.'))
  const text = pasted.replace(/^\ufeff/, '').replace(/^\s*```.*\n([\s\S]*?)\n\s*```\s*$/, '$1')
  const sheet = readValue(parseAny(text), /^servers:/m.test(text))
  if (sheet.entries.length === 0) throw new Error(t('No server was found. A server has a command or a url.'))
  return sheet
}

function parseAny(text: string): unknown {
  const name = t('Pasted text')
  const start = text.replace(/^(?:\s*(?:#|\/\/).*\n)*\s*/, '')
  if (/^\[+\s*["']?mcp_servers\b/m.test(text) || /^[\w.]+ += /.test(start))
    return parseDocument(text, name, 'toml').value
  // A README often shows only the inside of the braces.
  if (/^"[^"\n]*"\s*:/.test(start)) return parseDocument(`{${text}\n}`, name, 'json').value
  if (/^(?:\/\*|\{\s*["/]|\[\s*\{\s*")/.test(start)) return parseDocument(text, name, 'json').value
  if (/^(?:[[{]|-[\s-]|[\w-]+:(?:\s|$))/.test(start)) {
    const isRows = /!!js\b/.test(text) || /^[\s-]*(?:id|insert):/m.test(text)
    return parseDocument(text, name, isRows ? 'patch' : 'config').value
  }
  const server = start.trim() ? readCommandLine(start.trim()) : {}
  return typeof server === 'string' ? parseDocument(server, name, 'json').value : server
}

function readValue(value: unknown, isYaml = false): Sheet {
  const root = asMap(value)
  if (Array.isArray(value) || isObject(root.config) || root.insert) return readRows([value].flat())
  // VS Code has a map of `servers` too, but only in JSON and without our settings.
  const isOurMap = isObject(root.servers) && (isYaml || Object.keys(settingsIn(root)).length > 0)
  if (isOurMap || Array.isArray(root.servers) || Array.isArray(root.mcpServers) || 'serverName' in root) {
    const config = 'serverName' in root ? { servers: [root] } : root
    return readOurs(holdsExpression(config) ? asMap(fromRowValue(config)) : config)
  }
  const projects = Object.values(asMap(root.projects)).map((project) => asMap(project).mcpServers)
  const groups: [unknown, ClientName?][] = [
    // Such as `mcpServers`, or Zed's `context_servers`.
    ...Object.keys(root)
      .filter((key) => /servers$/i.test(key) && !isServer(root[key]))
      .map((key): [unknown, ClientName?] => [root[key], CLIENT_OF_KEY[key]]),
    // opencode's second format has its servers where VS Code's settings have theirs.
    [
      asMap(root.mcp).servers,
      Object.values(asMap(asMap(root.mcp).servers)).some(isOpencode) ? 'opencode' : 'vscode',
    ],
    [root[FORMATS.opencode.key], 'opencode'],
    ...projects.map((servers): [unknown, ClientName] => [servers, 'claude-code']),
    // One entry, or a map of them, without the file around it.
    [isServer(root) ? { [String(root.name ?? 'server')]: withoutName(root) } : root],
  ]
  const entries = groups.flatMap(([servers, client]) => {
    // Where only servers stand, one without a command is kept, and the form says what it lacks.
    const counts = servers === root || client === 'opencode' ? isServer : isObject
    return Object.entries(asMap(servers)).flatMap(([name, entry]) =>
      counts(entry) ? fromClient(client ?? guessClient(entry), name, entry, root.inputs) : [],
    )
  })
  return { entries, settings: root.mcpServers ? settingsIn(root) : {} }
}

function readOurs(config: JsonObject): Sheet {
  const { servers: _list, mcpServers: _map, ...settings } = config
  const entries = listEntries(config).entries.map(({ fields, path }) => {
    const extras = compact(
      Object.fromEntries(CLIENT_FIELDS.map((name) => [name, getIn(config, [...path, name])])),
    )
    return toEntry(fields, Object.keys(extras).length > 0 ? { client: guessClient(extras), extras } : {})
  })
  return { entries, settings }
}

function readRows(rows: unknown[]): Sheet {
  const sheets = rows.map(asMap).map((row): Sheet => {
    const { name, config, disabled, insert, ...extras } = row
    if (insert || Array.isArray(config)) return under(disabled, readRows(asList(insert ?? config)))
    if ('serverName' in row) return readValue(row)
    const fields = asMap(fromRowValue(config))
    if (row.id === ROW_ID || fields.servers) return under(disabled, readOurs(fields))
    const isNative = name === NATIVE_CLIENT || 'serverName' in fields
    return {
      entries: isNative ? [toEntry({ ...fields, ...(disabled ? { disabled } : {}) }, { extras })] : [],
      settings: {},
    }
  })
  return {
    entries: sheets.flatMap(({ entries }) => entries),
    settings: Object.assign({}, ...sheets.map(({ settings }) => settings)),
  }
}

/** A row that is off turns off every server inside it. */
function under(disabled: unknown, sheet: Sheet): Sheet {
  if (!disabled) return sheet
  const entries = sheet.entries.map((entry) => ({
    ...entry,
    fields: { ...entry.fields, disabled: entry.fields.disabled || disabled },
  }))
  return { ...sheet, entries }
}

function isServer(entry: unknown): entry is JsonObject {
  const isText = (value: unknown): boolean => typeof value === 'string' || Array.isArray(value)
  return isObject(entry) && ['command', 'url', 'httpUrl', 'serverUrl'].some((field) => isText(entry[field]))
}

function withoutName({ name: _name, ...entry }: JsonObject): JsonObject {
  return entry
}

/** A client's file holds the client's other settings too. */
function settingsIn(root: JsonObject): JsonObject {
  return Object.fromEntries(
    Object.entries(root).filter(([name]) => Object.hasOwn(settingsSchema.entries, name)),
  )
}
