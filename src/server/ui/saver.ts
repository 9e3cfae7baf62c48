import { randomUUID } from 'node:crypto'
import * as v from 'valibot'
import { applyChanges, type FileChange } from '../../adopt/files/apply.ts'
import { Draft } from '../../adopt/files/draft.ts'
import { asList, asMap } from '../../adopt/text/values.ts'
import { CLIENT_SPELLINGS, listEntries } from '../../config/entries.ts'
import { flag } from '../../config/fields.ts'
import { resolveConfig } from '../../config/resolve.ts'
import { configProblems } from '../../gateway/roster.ts'
import { isObject, type JsonObject } from '../../support/json.ts'
import { quote } from '../../support/text.ts'
import { holdsExpression } from '../../web/model/expressions.ts'
import { FORM_FIELDS } from '../../web/model/form-fields.ts'
import type { SavePreview } from './protocol.ts'

const map = v.custom<JsonObject>(isObject)
const PREVIEW = v.object({ servers: v.array(map), settings: v.optional(map, {}) })

/** Writes servers into the config. What is saved is the change that was last shown, and no other. */
export class Saver {
  #shown?: { id: string; change?: FileChange }

  constructor(private readonly file: string) {}

  preview(input: unknown): SavePreview {
    const { servers, settings } = v.parse(PREVIEW, input)
    const draft = new Draft(this.file, 'config')
    if (!isObject(draft.value ?? {})) throw draft.fault([], 'the file must hold "servers:" at its top.')
    if (holdsExpression([servers, settings]))
      throw new Error('Only DSH can evaluate a !!js value. Replace it.')
    const [misshapen] = listEntries(asMap(draft.value)).problems
    if (misshapen) throw draft.fault(misshapen.path, `${misshapen.path.join('.')} ${misshapen.message}.`)
    const known = problemsOf(draft.value)
    for (const [name, value] of Object.entries(settings)) draft.set([name], value)
    const replacements = servers.flatMap((server) => put(draft, server) ?? [])
    this.#shown = { id: randomUUID(), change: draft.change() }
    return {
      id: this.#shown.id,
      file: this.file,
      diff: draft.isChanged ? draft.diff() : '',
      replaced: replacements.map(({ name }) => name),
      removed: replacements.flatMap(({ removed }) => removed),
      warnings: problemsOf(draft.value).filter((problem) => !known.includes(problem)),
    }
  }

  /** Returns the backups. A file that changed since the preview is refused. */
  async save(input: unknown): Promise<string[]> {
    const shown = this.#shown
    if (!shown || shown.id !== asMap(input).id)
      throw new Error('This preview is out of date. Open Save again.')
    this.#shown = undefined
    return applyChanges(shown.change ? [shown.change] : [], { purpose: 'ui' })
  }
}

/** Adds a server, or replaces the one of its name and tells what that loses. */
function put(draft: Draft, server: JsonObject): { name: string; removed: string[] } | undefined {
  const { serverName: _name, ...unnamed } = server
  const name = nameOf(server)
  const root = asMap(draft.value)
  const namesakes = listEntries(root).entries.filter(({ fields }) => nameOf(fields) === name)
  const old =
    namesakes.find(({ fields }) => v.safeParse(flag, fields.disabled).output !== true) ?? namesakes[0]
  const key = root.servers == null && root.mcpServers != null ? 'mcpServers' : 'servers'
  const path = old?.path ?? [key, isObject(root[key]) ? name : asList(root[key]).length]
  if (!old && draft.get(path) !== undefined)
    throw draft.fault(path, `the key ${quote(name)} holds another server. Choose another name.`)
  // What the form cannot show stays, unless it is a client's spelling of what it can.
  const kept = Object.entries(asMap(draft.get(path))).filter(([field]) => !isInForm(field))
  draft.set(path, { ...Object.fromEntries(kept), ...(path[1] === name ? unnamed : server) })
  return old && { name, removed: removedFields(old.fields, server).map((field) => `${name}.${field}`) }
}

export function nameOf({ serverName }: JsonObject): string {
  return String(serverName).trim()
}

function isInForm(field: string): boolean {
  return FORM_FIELDS.includes(asMap(CLIENT_SPELLINGS)[field.trim()]?.toString() ?? field.trim())
}

/** The form never held the stored entry, so its user may not know of these. A mistyped key may hold a secret. */
function removedFields(old: JsonObject, server: JsonObject): string[] {
  return FORM_FIELDS.flatMap((field) => {
    if (old[field] == null || field === 'transport') return []
    if (!isObject(old[field])) return field in server ? [] : field
    const keys = Object.keys(old[field]).filter((key) => !Object.hasOwn(asMap(server[field]), key))
    return keys.map((key) => `${field}.${key.replace(/[=:\s].*/s, '…')}`)
  })
}

function problemsOf(config: unknown): string[] {
  return configProblems(resolveConfig(config, { locate: () => 'the config', environment: process.env }))
}
