import type { ClientName } from '../../clients/names.ts'
import { isExpression } from '../../config/syntax.ts'
import { escapeReferences } from '../../config/variables.ts'
import { compact } from '../../config-edit/text/values.ts'
import { FORM_FIELDS, LOCAL_FIELDS, REMOTE_FIELDS, transportOf } from '../../dashboard/form/form-fields.ts'
import { mapTexts, referencesIn, splitText } from '../../dashboard/form/references.ts'
import { isObject, type JsonObject } from '../../support/json.ts'

export type Pair = [name: string, value: unknown]

/** What a pasted server had that our config has no field for. It returns in output of the same kind. */
export interface Origin {
  client?: ClientName
  /** The client's own fields, or those of the DSH row around its config. */
  extras?: JsonObject
  /** References that only the client can fill in. */
  foreign?: string[]
  /** VS Code's prompts, which `${input:id}` refers to. */
  inputs?: unknown[]
}

/** One server in the form. It is never changed in place. */
export interface Entry {
  id: number
  /** As typed. It also keeps the other transport's fields, and those that the form does not show. */
  fields: JsonObject
  transport: string
  /** Rows, since a name may be empty or there twice while it is typed. */
  env: Pair[]
  headers: Pair[]
  /** Whether `${NAME}` reads a variable. Without it, all text is literal. */
  readsVariables: boolean
  origin: Origin
}

/** DSH takes any map with this key for code. */
export const EXPRESSION_KEY = '__jsExpr'

let lastId = 0

/** `server` is written as in our config file. */
export function toEntry(server: JsonObject = {}, origin: Origin = {}): Entry {
  const readsVariables = referencesIn(server).length > 0
  const fields = readsVariables ? { ...server } : mapTexts(server, (text) => splitText(text).join(''))
  const takeRows = (name: string): Pair[] => {
    const map = fields[name]
    if (!isObject(map) || isExpression(map)) return []
    delete fields[name]
    return Object.entries(map)
  }
  const [env, headers] = [takeRows('env'), takeRows('headers')]
  return { id: ++lastId, fields, transport: transportOf(fields), env, headers, readsVariables, origin }
}

/** The entry as in our config file. */
export function toServer(entry: Entry): JsonObject {
  const { fields, transport } = entry
  const isInferred = !fields.transport && ['stdio', 'streamable-http'].includes(transport)
  const all: JsonObject = {
    env: toMap(entry.env),
    headers: toMap(entry.headers),
    ...fields,
    transport: isExpression(fields.transport) ? fields.transport : isInferred ? undefined : transport,
  }
  const unused = isExpression(fields.transport) ? [] : transport === 'stdio' ? REMOTE_FIELDS : LOCAL_FIELDS
  const shown = FORM_FIELDS.filter((name) => !unused.includes(name)).map((name) => [name, all[name]])
  const server = { ...compact(Object.fromEntries(shown)), ...otherFields(entry) }
  return entry.readsVariables ? server : mapTexts(server, escapeReferences)
}

export function otherFields({ fields }: Entry): JsonObject {
  return Object.fromEntries(Object.entries(fields).filter(([name]) => !FORM_FIELDS.includes(name)))
}

export function nameOf({ fields: { serverName } }: Entry): string {
  return isExpression(serverName) ? serverName.__jsExpr : String(serverName ?? '').trim()
}

export function isBlank(entry: Entry): boolean {
  return Object.keys(toServer(entry)).length === 0
}

function toMap(rows: Pair[]): JsonObject {
  const named = rows.map(([name, value]): Pair => [name.trim(), value])
  return Object.fromEntries(named.filter(([name, value]) => (name || value) && name !== EXPRESSION_KEY))
}
