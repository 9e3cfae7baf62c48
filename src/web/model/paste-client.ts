import type { ClientFormat } from '../../clients/format.ts'
import { FORMATS } from '../../clients/formats/index.ts'
import type { ClientName } from '../../clients/names.ts'
import { lazyRole, unwrapEntry, wordsOf } from '../../clients/wrapping.ts'
import { joinParts, readClientText } from '../../config/references.ts'
import { serverSchema } from '../../config/schema.ts'
import { asList, asMap, compact } from '../../config-edit/text/values.ts'
import { mapTexts } from '../../dashboard/form/references.ts'
import type { JsonObject } from '../../support/json.ts'
import { type Entry, toEntry } from './entry.ts'

/** The clients' names for what the form holds. Any other field of theirs is kept as it is. */
const IN_THE_FORM = [
  ...['type', 'transport', 'command', 'args', 'env', 'environment', 'env_vars', 'cwd'],
  ...['url', 'httpUrl', 'serverUrl', 'headers', 'http_headers', 'env_http_headers', 'bearer_token_env_var'],
]

/** Several clients share `mcpServers`, and differ in their field names and references. */
export function guessClient(entry: JsonObject): ClientName {
  const text = JSON.stringify(entry)
  if (isOpencode(entry)) return 'opencode'
  if ('serverUrl' in entry || 'disabledTools' in entry) return 'windsurf'
  if ('httpUrl' in entry || 'trust' in entry || /"(?:Bearer )?\$[A-Z_][A-Z\d_]*"/.test(text)) return 'gemini'
  if (text.includes('${input:')) return 'vscode'
  return /\$\{(?:env:|workspaceFolder|userHome)/.test(text) ? 'cursor' : 'claude-code'
}

export function isOpencode(entry: unknown): boolean {
  const { command, type } = asMap(entry)
  return Array.isArray(command) || type === 'remote'
}

export function fromClient(client: ClientName, serverName: string, raw: JsonObject, inputs?: unknown): Entry {
  const format = FORMATS[client]
  const foreign: string[] = []
  // At a bare `url`, Gemini CLI also tries SSE. At the `httpUrl` that we would write, it does not.
  const isSse = client === 'gemini' && /\/sse\/?(?:\?|$)/.test(String(raw.url))
  const server = { serverName, ...readClientEntry(format, isSse ? { type: 'sse', ...raw } : raw, foreign) }
  const isOwn = (name: string): boolean => !IN_THE_FORM.includes(name) && name !== format.callTimeout?.field
  const extras = Object.fromEntries(Object.entries(raw).filter(([name]) => isOwn(name)))
  return toEntry(server, { client, extras, foreign, inputs: asList(inputs) })
}

/** The fields of our config that a client's entry amounts to, with any wrapper of ours taken off. */
export function readClientEntry(format: ClientFormat, raw: JsonObject, foreign: string[] = []): JsonObject {
  const { [format.callTimeout?.field ?? '']: timeout, ...entry } = unwrapEntry(raw, false)
  const { inherits, disabled, transport, ...read } = format.read(entry)
  const known = Object.entries(read).filter(
    ([name]) => Object.hasOwn(serverSchema.entries, name) || name.startsWith('x-'),
  )
  const pattern = format.references ?? format.variables?.pattern
  const fields = mapTexts(Object.fromEntries(known), (text) =>
    joinParts(readClientText(text, pattern, foreign)),
  )
  const forwarded = asList(inherits).flatMap((name) =>
    typeof name === 'string' ? [[name, joinParts([{ name, fallback: '' }])]] : [],
  )
  return compact({
    ...fields,
    transport: /^(?:stdio|local|(?:streamable[-_]?)?http)$/i.test(String(transport)) ? undefined : transport,
    env: forwarded.length > 0 ? { ...Object.fromEntries(forwarded), ...asMap(fields.env) } : fields.env,
    idleTimeout: idleTimeoutOf(raw) ?? fields.idleTimeout,
    toolCallTimeoutMs:
      timeout === undefined ? fields.toolCallTimeoutMs : Number(timeout) * (format.callTimeout?.unitMs ?? 1),
    disabled: disabled || entry.disabled || entry.enabled === false || undefined,
  })
}

export function idleTimeoutOf(entry: JsonObject): number | undefined {
  const words = lazyRole(entry) === 'wrapper' ? wordsOf(entry) : []
  const minutes = /--idle-timeout[ =]([\d.]+)(?: |$)/.exec(words.slice(0, words.indexOf('--')).join(' '))?.[1]
  return minutes === undefined ? undefined : Number(minutes)
}
