import { randomUUID } from 'node:crypto'
import { basename } from 'node:path'
import * as v from 'valibot'
import { maskedDiff } from '../clients/preview/diff.ts'
import { listEntries } from '../config/entries.ts'
import { flag } from '../config/fields.ts'
import { resolveConfig } from '../config/resolve.ts'
import { applyChanges, type FileChange } from '../config-edit/apply.ts'
import { Draft } from '../config-edit/draft.ts'
import { asList, asMap, compact } from '../config-edit/text/values.ts'
import { configProblems } from '../gateway/registry.ts'
import { isObject, type JsonObject } from '../support/json.ts'
import { PageError } from './dispatch.ts'
import { holdsExpression } from './form/expressions.ts'
import { transportOf } from './form/form-fields.ts'
import { referencesIn } from './form/references.ts'
import { overlay, repeatsSecret, unfitFields } from './overlay.ts'
import type { SavePreview } from './protocol.ts'

const map = v.custom<JsonObject>(isObject)
const PREVIEW = v.object({
  servers: v.array(map),
  settings: v.optional(map, {}),
  remove: v.optional(v.array(v.string()), []),
  secrets: v.optional(v.record(v.string(), v.string()), {}),
})

type Choices = Pick<v.InferOutput<typeof PREVIEW>, 'remove' | 'secrets'>
type Effects = Pick<SavePreview, 'updated' | 'spare' | 'unfit'>

/** Writes servers into the config. What is saved is the change that was last shown, and no other. */
export class Saver {
  #shown?: { id: string; change?: FileChange; unagreed: string[] }

  constructor(private readonly file: string) {}

  preview(input: unknown): SavePreview {
    const { servers, settings, remove, secrets } = v.parse(PREVIEW, input)
    const draft = new Draft(this.file, 'config')
    if (!isObject(draft.value ?? {})) throw draft.fault([], 'the file must hold "servers:" at its top.')
    if (holdsExpression([servers, settings]))
      throw new PageError('Only DSH can evaluate a !!js value. Replace it, or choose a DSH format.')
    const [misshapen] = listEntries(asMap(draft.value)).problems
    if (misshapen) throw draft.fault(misshapen.path, `${misshapen.path.join('.')} ${misshapen.message}.`)
    const known = problemsOf(draft)
    draft.set([], overlay(asMap(draft.value), settings, { keeps: () => true }))
    const effects: Effects = { updated: [], spare: [], unfit: [] }
    for (const server of servers) put(draft, server, { remove, secrets }, effects)
    const unagreed = effects.unfit.filter((field) => !remove.includes(field))
    this.#shown = { id: randomUUID(), change: draft.change(), unagreed }
    const read = new Set(referencesIn(asMap(draft.value)).map(({ name }) => name))
    return {
      id: this.#shown.id,
      file: this.file,
      diff: draft.isChanged ? maskedDiff(draft.before, draft.value) : '',
      ...effects,
      variables: Object.keys(secrets).filter((name) => read.has(name)),
      warnings: problemsOf(draft).filter((problem) => !known.includes(problem)),
    }
  }

  /** Returns the backups. A file that changed since the preview is refused. */
  async save(input: unknown): Promise<string[]> {
    const shown = this.#shown
    if (!shown || shown.id !== asMap(input).id)
      throw new PageError('Another tab has opened Save since. Check the change again.')
    if (shown.unagreed.length > 0) throw new Error(`This would remove ${shown.unagreed.join(', ')}.`)
    this.#shown = undefined
    return applyChanges(shown.change ? [shown.change] : [], { purpose: 'ui' })
  }
}

/** Adds a server, or updates the one of its name. */
function put(draft: Draft, server: JsonObject, { remove, secrets }: Choices, effects: Effects): void {
  const { serverName: _name, ...unnamed } = server
  const name = nameOf(server)
  const root = asMap(draft.value)
  const namesakes = listEntries(root).entries.filter(({ fields }) => nameOf(fields) === name)
  const old =
    namesakes.find(({ fields }) => v.safeParse(flag, fields.disabled).output !== true) ?? namesakes[0]
  if (!old) {
    const key = root.servers == null && root.mcpServers != null ? 'mcpServers' : 'servers'
    const path = [key, isObject(root[key]) ? name : asList(root[key]).length]
    if (draft.get(path) !== undefined)
      throw new PageError('The key {name} holds another server. Choose another name.', { name })
    draft.set(path, path[1] === name ? unnamed : server)
    return
  }

  const unfit = unfitFields(old.fields, server)
  const isSameTransport = transportOf(old.fields) === transportOf(server)
  const keeps = (path: string[]): boolean => {
    if (path[0] === 'serverName') return true
    if (path[0] === 'transport') return isSameTransport
    // A mistyped key may hold a secret.
    const field = [name, ...path.map((key) => key.replace(/[=:\s].*/s, '…'))].join('.')
    const fits = !unfit.includes(path[0] as string)
    effects[fits ? 'spare' : 'unfit'].push(field)
    return fits && !remove.includes(field)
  }
  // A client's `type: http` stays as it is spelt.
  const given = isSameTransport ? compact({ ...unnamed, transport: undefined }) : unnamed
  const repeats = (stored: unknown, next: unknown): boolean => repeatsSecret(stored, next, secrets)
  draft.set(old.path, overlay(asMap(draft.get(old.path)), given, { keeps, repeats }))
  effects.updated.push(name)
}

export function nameOf({ serverName }: JsonObject): string {
  return String(serverName).trim()
}

function problemsOf({ value, file }: Draft): string[] {
  return configProblems(resolveConfig(value, { locate: () => basename(file), environment: process.env }))
}
