import { ROW_ID } from '../../config/dsh-profile.ts'
import type { Draft } from '../files/draft.ts'
import type { Plan } from '../plan.ts'
import { asList, asMap } from '../text/values.ts'
import type { Adoption, Step } from '../undo/record.ts'
import { addItem, removeItem, setValue } from '../undo/steps.ts'
import { installCommand, PACKAGE, type Profile, shellWord } from './profiles.ts'
import { patchesOf } from './rows.ts'

/** The packages that we replace, and the row that takes the place of each. */
const REPLACED = new Map([
  ['dsh-mcp-lazy', ROW_ID],
  ['dsh-plugin-reload', 'plugin-reload'],
])

export function adviseRemoval(plan: Plan, profile: Profile): void {
  for (const old of REPLACED.keys()) {
    if (!profile.packages.includes(old)) continue
    plan.warnings.add(
      `Profile ${profile.name} still has ${old}. DSH cannot boot with both it and ${PACKAGE}.`,
    )
    plan.commands.add(`dsh plugin --profile ${shellWord(profile.name)} remove ${old}`)
    if (!profile.packages.includes(PACKAGE)) plan.commands.add(installCommand(profile))
  }
}

/** Mends what the old plugins left in one patch file, which `users` read. */
export function repairLayer(plan: Plan, draft: Draft, users: Profile[], dsh: Adoption['dsh']): void {
  const subject = (server: string): { client: string; server: string; file: string } => ({
    client: 'dsh',
    server,
    file: draft.file,
  })
  const repaired = (id: string, detail: string, steps: Step[]): void =>
    plan.adopt({ ...subject(id), action: 'repaired', detail }, steps, dsh)

  // From the end, so that a removal moves nothing that is still to come.
  for (const [index, patch] of [...patchesOf(draft).entries()].reverse()) {
    const id = REPLACED.get(String(patch.name))
    if (id && id === patch.id && !patch.insert && isWanted(plan, id)) {
      const detail = `removed name: ${patch.name}, for which DSH would skip this patch`
      repaired(id, detail, [setValue(draft, [index, 'name'], undefined)])
    }
    for (const [at, row] of [...asList(patch.insert).map(asMap).entries()].reverse()) {
      const ours = REPLACED.get(String(row.name)) ?? [...REPLACED.values()].find((known) => known === row.id)
      const isOurOwn = String(row.name).startsWith(PACKAGE) && plan.options.file !== undefined
      if (!ours || isOurOwn || !isWanted(plan, ours)) continue
      const lacking = users.filter(({ packages }) => !packages.includes(PACKAGE))
      if (lacking.length > 0) {
        plan.skip(
          subject(ours),
          'not-installed',
          `${PACKAGE} must be installed first, to take this row's place`,
          true,
        )
        for (const profile of lacking) plan.commands.add(installCommand(profile))
        continue
      }
      const isAlone = asList(draft.get([index, 'insert'])).length === 1
      const { id: _id, name: _name, ...settings } = row
      // A later patch in this file outranked the row, and must go on doing so.
      const later = patchesOf(draft)
        .slice(index + 1)
        .filter((other) => other.id === ours)
      const kept = Object.entries(settings).filter(([key]) => !later.some((other) => key in other))
      const steps = kept.length > 0 ? [addItem(draft, [], { id: ours, ...Object.fromEntries(kept) })] : []
      steps.push(removeItem(draft, isAlone ? [index] : [index, 'insert', at]))
      repaired(
        ours,
        `removed the hand-inserted row, since ${PACKAGE} mounts its own${kept.length > 0 ? ', and kept its settings' : ''}`,
        steps,
      )
    }
  }
}

/** Servers cannot move until our row is sound, so that one is mended whatever --server says. */
function isWanted(plan: Plan, id: string): boolean {
  return plan.wants(id) || id === ROW_ID
}
