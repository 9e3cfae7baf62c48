import { randomUUID } from 'node:crypto'
import * as v from 'valibot'
import { applyChanges, type FileChange } from '../../adopt/files/apply.ts'
import { Draft } from '../../adopt/files/draft.ts'
import { asList, asMap, isSame } from '../../adopt/text/values.ts'
import { listEntries } from '../../config/entries.ts'
import { resolveConfig } from '../../config/resolve.ts'
import { configProblems } from '../../gateway/roster.ts'
import { isObject, type JsonObject } from '../../support/json.ts'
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
    const known = problemsOf(draft.value)
    for (const [name, value] of Object.entries(settings)) draft.set([name], value)
    const replaced = servers
      .filter((server) => put(draft, server))
      .map(({ serverName }) => String(serverName))
    this.#shown = { id: randomUUID(), change: draft.change() }
    return {
      id: this.#shown.id,
      file: this.file,
      diff: draft.isChanged ? draft.diff() : '',
      replaced,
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

/** Adds a server, or replaces the one of its name, and tells which. */
function put(draft: Draft, server: JsonObject): boolean {
  const { serverName, ...unnamed } = server
  const root = asMap(draft.value)
  const old = listEntries(root).entries.find(({ fields }) => String(fields.serverName) === serverName)
  const key = root.servers == null && root.mcpServers != null ? 'mcpServers' : 'servers'
  const path = old?.path ?? [key, isObject(root[key]) ? String(serverName) : asList(root[key]).length]
  // What the form cannot show stays, unless it is a client's spelling of what it can.
  const kept = Object.entries(asMap(old && draft.get(path))).filter(
    ([name]) => !FORM_FIELDS.includes(name) && !isRespelt(name, draft.get([...path, name])),
  )
  draft.set(path, { ...Object.fromEntries(kept), ...(typeof path[1] === 'string' ? unnamed : server) })
  return old !== undefined
}

function isRespelt(name: string, value: unknown): boolean {
  const fields = listEntries({ servers: [{ [name]: value }] }).entries[0]?.fields ?? {}
  return !isSame(fields, {}) && !(name in fields)
}

function problemsOf(config: unknown): string[] {
  return configProblems(resolveConfig(config, { locate: () => 'the config', environment: process.env }))
}
