import type { ClientFormat } from '../../clients/format.ts'
import { FORMATS } from '../../clients/formats/index.ts'
import type { ClientName } from '../../clients/names.ts'
import { wrapEntry } from '../../clients/wrapping.ts'
import { isReference, type Part } from '../../config/references.ts'
import type { Variables } from '../../config/types.ts'
import { escapeReferences } from '../../config/variables.ts'
import { asList, asMap, compact } from '../../config-edit/text/values.ts'
import { splitText } from '../../dashboard/form/references.ts'
import { t } from '../../dashboard/language.ts'
import type { JsonObject } from '../../support/json.ts'
import { type Entry, nameOf } from './entry.ts'
import { withExtras } from './output-extras.ts'
import type { Remarks } from './remarks.ts'

/** The fields in which a format can read a variable. Codex names variables in fields of their own. */
export function referenceFields(format: ClientFormat): string[] | undefined {
  return format.variables ? undefined : format.references ? ['env', 'headers'] : []
}

/** A local server behind our wrapper. A remote one has no process to save, and is written plainly. */
export function clientEntry(
  client: ClientName,
  entry: Entry,
  server: JsonObject,
  launcher: string[],
  remarks: Remarks,
): JsonObject {
  const name = nameOf(entry)
  const format = FORMATS[client]
  const { foreign = [] } = entry.origin
  const write = (value: unknown): string =>
    splitText(String(value ?? ''))
      .map((part) => writePart(format, part, foreign, (text) => remarks.fault(name, text)))
      .join('')

  let written: JsonObject
  if (entry.transport === 'stdio') {
    const { plain, named } = sortOut(format, server.env, write, ([part, more], key) =>
      isReference(part) && !more && part.name === key && !part.fallback ? key : undefined,
    )
    const words = [server.command, ...asList(server.args)].map(write)
    const local = format.local(words, plain, new Map(named.map(([key]) => [key, false])))
    const idle = server.idleTimeout === undefined ? [] : ['--idle-timeout', write(server.idleTimeout)]
    written = { ...wrapEntry(local, [...launcher, ...idle]), cwd: server.cwd && write(server.cwd) }
  } else {
    const isSse = entry.transport === 'sse'
    written = remoteEntry(isSse ? { ...format, remote: sseEntry } : format, server, write)
    if (isSse ? !format.optional?.sse : !format.remote)
      remarks.fault(
        name,
        t('This transport cannot be written for {client}. Use our config file.', { client: format.title }),
      )
    else remarks.note(name, t('A remote server has no process here, so it is not wrapped.'))
  }
  return withExtras(compact(written), { client, entry, server, remarks, write })
}

function sseEntry(url: string, headers?: Variables): JsonObject {
  return { type: 'sse', url, headers }
}

function remoteEntry(
  format: ClientFormat,
  server: JsonObject,
  write: (value: unknown) => string,
): JsonObject {
  const { plain, named } = sortOut(format, server.headers, write, (parts, key) => {
    const [part, more] = /^authorization$/i.test(key) && parts[0] === 'Bearer ' ? parts.slice(1) : parts
    return isReference(part) && !more && !part.fallback ? part.name : undefined
  })
  const bearer = named.find(([key]) => String(asMap(server.headers)[key]).startsWith('Bearer '))
  return {
    ...format.remote?.(write(server.url), plain),
    bearer_token_env_var: bearer?.[1],
    env_http_headers: Object.fromEntries(named.filter((pair) => pair !== bearer)),
  }
}

/** Parts a map into the values to write, and the variables that a format without references names instead. */
function sortOut(
  format: ClientFormat,
  map: unknown,
  write: (value: unknown) => string,
  variableOf: (parts: Part[], key: string) => string | undefined,
): { plain: Variables; named: [key: string, variable: string][] } {
  const plain: [string, string][] = []
  const named: [string, string][] = []
  for (const [key, value] of Object.entries(asMap(map))) {
    const variable = format.references && variableOf(splitText(String(value)), key)
    if (variable) named.push([key, variable])
    else plain.push([write(escapeReferences(key)), write(value)])
  }
  return { plain: Object.fromEntries(plain), named }
}

function writePart(
  format: ClientFormat,
  part: Part,
  foreign: string[],
  fault: (text: string) => void,
): string {
  const { title: client, variables } = format
  if (!isReference(part)) {
    const read = variables && part.match(variables.pattern)?.find((text) => !foreign.includes(text))
    if (read)
      fault(
        t('{client} would read {text} as a variable, and has no way to escape it.', { client, text: read }),
      )
    return part
  }
  const optional = variables?.write(part.name, part.fallback !== undefined) ?? ''
  if (!variables || (part.fallback && !optional.includes(':-')))
    fault(t('{client} cannot fill in {name} there. Use our config file.', { client, name: part.name }))
  return optional.replace(':-', () => `:-${part.fallback}`) || `\${${part.name}}`
}
