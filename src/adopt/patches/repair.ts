import { ROW_ID } from '../../config/dsh-names.ts'
import type { Draft } from '../../config-edit/draft.ts'
import { asList, asMap } from '../../config-edit/text/values.ts'
import type { JsonObject } from '../../support/json.ts'
import { forShell } from '../../support/text.ts'
import type { Plan, Subject } from '../plan.ts'
import type { Adoption } from '../undo/record.ts'
import { addItem, removeItem, setValue } from '../undo/steps.ts'
import { installCommand, PACKAGE, type Profile, REPLACED } from './profiles.ts'
import { patchesOf } from './rows.ts'

/** One patch file, and the profiles that read it. */
export interface Layer {
  draft: Draft
  users: Profile[]
  dsh: Adoption['dsh']
}

export function adviseRemoval(plan: Plan, profile: Profile): void {
  const installed = [...REPLACED.keys()].filter((old) => profile.packages.includes(old))
  for (const old of installed) {
    plan.warnings.add(
      `Profile ${profile.name} still has ${old}. It cannot work beside ${PACKAGE}, which has the same row id.`,
    )
    plan.commands.add(`dsh plugin --profile ${forShell(profile.name)} remove ${old}`)
  }
  if (installed.length > 0 && !profile.hasUs) plan.commands.add(installCommand(profile))
}

/** Mends what the old plugins left in a patch file. */
export function repairLayer(plan: Plan, layer: Layer): void {
  const { draft, dsh } = layer
  // From the end, so that a removal moves nothing that is still to come.
  for (const [index, patch] of [...patchesOf(draft).entries()].reverse()) {
    const id = REPLACED.get(String(patch.name))
    // Without a name, the patch suits the old package and ours alike.
    if (id && id === patch.id && !patch.insert && isWanted(plan, id)) {
      const detail = `removed name: ${patch.name}, for which DSH would skip this patch`
      plan.adopt(
        { ...subjectOf(layer, id), action: 'repaired', detail },
        [setValue(draft, [index, 'name'], undefined)],
        dsh,
      )
    }
    for (const [at, row] of [...asList(patch.insert).entries()].reverse())
      replaceRow(plan, layer, asMap(row), index, at)
  }
}

/** Turns a hand-inserted row into a patch of the row that our bundle mounts. */
function replaceRow(plan: Plan, layer: Layer, row: JsonObject, index: number, at: number): void {
  const { draft, users, dsh } = layer
  const { id: oldId, name, ...settings } = row
  const id = REPLACED.get(String(name)) ?? [...REPLACED.values()].find((known) => known === oldId)
  const lacking = users.filter(({ hasUs }) => !hasUs)
  const isOurOwnMount =
    String(name).startsWith(PACKAGE) && (lacking.length > 0 || plan.options.file !== undefined)
  if (!id || isOurOwnMount || !isWanted(plan, id)) return
  const subject = subjectOf(layer, id)
  for (const profile of lacking) plan.commands.add(installCommand(profile))
  if (lacking.length > 0) {
    plan.skip(subject, 'cannot-work', `${PACKAGE} must be installed first, to take this row's place`, true)
    return
  }
  const patches = users.flatMap(({ layers }) => layers.flatMap(patchesOf))
  if (oldId !== id && patches.some((patch) => patch.config && (patch.id === id || patch.id === oldId))) {
    plan.skip(
      subject,
      'cannot-work',
      `the row ${oldId} and a patch both have a config. Merge them into one patch of ${id}`,
      true,
    )
    return
  }

  // A later patch in this file outranked the row, and must go on doing so.
  const later = patchesOf(draft).filter((patch, place) => place > index && patch.id === id)
  const kept = Object.entries(settings).filter(([key]) => !later.some((patch) => key in patch))
  const steps = kept.length > 0 ? [addItem(draft, [], { id, ...Object.fromEntries(kept) })] : []
  const isAlone = asList(draft.get([index, 'insert'])).length === 1
  steps.push(removeItem(draft, isAlone ? [index] : [index, 'insert', at]))
  const detail = `removed the hand-inserted row, since ${PACKAGE} mounts its own${kept.length > 0 ? ', and kept its settings' : ''}`
  plan.adopt({ ...subject, action: 'repaired', detail }, steps, dsh)
}

function subjectOf({ draft }: Layer, id: string): Subject {
  return { client: 'dsh', server: id, file: draft.file }
}

/** Servers cannot move until our row is sound, so that one is mended whatever --server says. */
function isWanted(plan: Plan, id: string): boolean {
  return plan.wants(id) || id === ROW_ID
}
