import { FORMATS } from '../../clients/formats/index.ts'
import type { ClientName } from '../../clients/names.ts'
import { editDocument, parseDocument, type SyntaxName } from '../../config-edit/text/document.ts'
import { compact } from '../../config-edit/text/values.ts'
import { holdsExpression } from '../../dashboard/form/expressions.ts'
import { referencesIn } from '../../dashboard/form/references.ts'
import { t } from '../../dashboard/language.ts'
import { messageOf } from '../../support/errors.ts'
import type { JsonObject } from '../../support/json.ts'
import { type Entry, nameOf, toServer } from './entry.ts'
import { clientEntry, referenceFields } from './output-client.ts'
import { nativeRow, ourRow } from './output-dsh.ts'
import type { Sheet } from './paste.ts'
import { Remarks } from './remarks.ts'
import { SecretLifter } from './secrets.ts'

export type Target = 'row' | 'native-patch' | 'native-rows' | 'config' | ClientName

export interface OutputOptions {
  target: Target
  /** Whether typed secrets become references. */
  hidesSecrets: boolean
  /** The words that start our wrapper. */
  launcher: string[]
  /** The variables that other servers of the same file read. */
  taken?: string[]
}

export interface Output {
  text: string
  notes: string[]
  faults: string[]
  /** Each variable that now stands for a typed secret, and that secret. */
  secrets: Record<string, string>
  /** As in our config file. */
  servers: JsonObject[]
}

export function isClient(target: Target): target is ClientName {
  return target in FORMATS
}

export function writeOutput({ entries, settings }: Sheet, options: OutputOptions): Output {
  const { target, hidesSecrets, taken = [] } = options
  const remarks = new Remarks()
  const typed = entries.map(toServer)
  const read = typed.flatMap(referencesIn).map(({ name }) => name)
  const lifter = new SecretLifter(new Set([...taken, ...read]))
  const fields = isClient(target) ? referenceFields(FORMATS[target]) : undefined
  const servers = hidesSecrets ? typed.map((server) => lifter.lift(server, fields)) : typed
  if (hidesSecrets && fields && isClient(target)) {
    const left = new SecretLifter()
    for (const server of servers) left.lift(server)
    if (left.variables.size > 0)
      remarks.note(
        '',
        t('{client} cannot read a variable there, so a secret is written as typed. Keep the file private.', {
          client: FORMATS[target].title,
        }),
      )
  }
  for (const entry of entries) remarkOnOrigin(entry, target, remarks)
  const isForDsh = target === 'row' || target.startsWith('native')
  if (!isForDsh && holdsExpression([servers, settings]))
    remarks.fault('', t('Only DSH can evaluate a !!js value. Replace it, or choose a DSH format.'))

  let text = ''
  try {
    const [value, syntax] = compose({ entries, settings }, servers, options, remarks)
    // The edit is read back, so a string that would come out as anything else is refused.
    text = editDocument(parseDocument('', 'output', syntax), value).text.trimStart()
  } catch (error) {
    remarks.fault('', messageOf(error))
  }
  return {
    text,
    servers,
    notes: [...remarks.notes],
    faults: [...remarks.faults],
    secrets: Object.fromEntries(lifter.variables),
  }
}

function compose(
  { entries, settings }: Sheet,
  servers: JsonObject[],
  { target, launcher }: OutputOptions,
  remarks: Remarks,
): [unknown, SyntaxName] {
  if (target === 'config') return [{ ...settings, servers }, 'config']
  if (target === 'row') return [[ourRow(servers, settings)], 'patch']
  remarks.leftOut('', Object.keys(settings))
  const each = <T>(write: (entry: Entry, server: JsonObject) => T): T[] =>
    entries.map((entry, at) => write(entry, servers[at] as JsonObject))
  if (!isClient(target)) {
    const rows = each((entry, server) => nativeRow(entry, server, remarks))
    return [target === 'native-patch' ? [{ insert: rows }] : rows, 'patch']
  }
  const format = FORMATS[target]
  const map = each((entry, server) => [nameOf(entry), clientEntry(target, entry, server, launcher, remarks)])
  const inputs = target === 'vscode' ? [...new Set(entries.flatMap(({ origin }) => origin.inputs ?? []))] : []
  return [compact({ inputs, [format.key]: Object.fromEntries(map) }), format.syntax]
}

/** What a pasted entry loses when it leaves its client. */
function remarkOnOrigin(entry: Entry, target: Target, remarks: Remarks): void {
  const { client, extras = {}, foreign = [] } = entry.origin
  if (!client || client === target) return
  const typed = JSON.stringify(toServer(entry))
  for (const text of foreign.filter((one) => typed.includes(one)))
    remarks.note(
      nameOf(entry),
      t('Only {client} can fill in {text}. Here it is plain text.', { client: FORMATS[client].title, text }),
    )
  if (isClient(target) && FORMATS[target].key === FORMATS[client].key) return
  const { read } = FORMATS[client]
  // A field that the client's format turns into one of ours is not lost.
  const isLost = ([name, value]: [string, unknown]): boolean =>
    !Object.keys(compact(read({ [name]: value }))).some((field) => field in entry.fields)
  remarks.leftOut(
    nameOf(entry),
    Object.entries(extras)
      .filter(isLost)
      .map(([name]) => name),
  )
}
