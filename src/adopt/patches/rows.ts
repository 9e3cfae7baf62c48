import type { Path } from '../../config/types.ts'
import type { Draft } from '../../config-edit/draft.ts'
import { asList } from '../../config-edit/text/values.ts'
import { isObject, type JsonObject } from '../../support/json.ts'

/** A row or a patch, in a file that we may edit. */
export interface Place {
  draft: Draft
  path: Path
}

/** A row after all patches, with where its parts were written. A bundle's parts have no place. */
export interface Row {
  fields: JsonObject
  group?: Row
  insertedAt?: Place
  /** The last row or patch that gave each field. */
  setAt: Record<string, Place | undefined>
  /** The field and value that turn it off, where that is not `disabled: true`. */
  offSwitch?: [field: string, value: boolean]
}

/** Applies patch files to the bundles' rows as DSH does. Groups are flattened. */
export function composeRows(bundled: unknown, layers: Draft[]): Row[] {
  const rows: Row[] = []
  const byId = new Map<unknown, Row>()
  const insert = (list: unknown, at?: Place, group?: Row, ids = byId): void => {
    asList(list).forEach((fields, index) => {
      if (!isObject(fields)) return
      const place = at && { draft: at.draft, path: [...at.path, index] }
      const setAt = Object.fromEntries(Object.keys(fields).map((key) => [key, place]))
      const row: Row = { fields: { ...fields }, group, insertedAt: place, setAt }
      rows.push(row)
      if (fields.id) ids.set(fields.id, row)
      if (fields.group)
        insert(fields.config, place && { ...place, path: [...place.path, 'config'] }, row, ids)
    })
  }

  insert(bundled)
  for (const draft of layers) {
    patchesOf(draft).forEach(({ id, name, insert: inserted, ...overrides }, index) => {
      const target = byId.get(id)
      if (inserted) {
        if (!id || target?.fields.group) insert(inserted, { draft, path: [index, 'insert'] }, target)
        return
      }
      if (!target || (name && name !== target.fields.name)) return
      const place = { draft, path: [index] }
      Object.assign(target.fields, overrides)
      for (const key of Object.keys(overrides)) target.setAt[key] = place
      if (!target.fields.group || !('config' in overrides)) return
      for (const member of rows.filter((row) => groupsOf(row).includes(target)))
        rows.splice(rows.indexOf(member), 1)
      // DSH does not index these, so no later patch reaches them.
      insert(overrides.config, { draft, path: [index, 'config'] }, target, new Map())
    })
  }
  return rows
}

export function patchesOf(draft: Draft): JsonObject[] {
  const patches = draft.value ?? []
  if (!Array.isArray(patches))
    throw draft.fault([], 'a patch file must be a list, with "- " before each patch.')
  const wrong = patches.findIndex((patch) => !isObject(patch))
  if (wrong >= 0) throw draft.fault([wrong], 'each patch must be a map, such as "id: mcp-lazy".')
  return patches
}

export function groupsOf({ group }: Row): Row[] {
  return group ? [group, ...groupsOf(group)] : []
}
