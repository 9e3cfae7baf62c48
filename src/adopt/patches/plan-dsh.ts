import { join } from 'node:path'
import { textsUnder } from '../../clients/rule-files.ts'
import { ROW_ID } from '../../config/dsh-names.ts'
import { isSame } from '../../config-edit/text/values.ts'
import { UsageError } from '../../support/errors.ts'
import type { Plan } from '../plan.ts'
import { type MoveContext, moveRows } from './move.ts'
import { nameOf, nativeRows, serverOf } from './native.ts'
import { dump, homeOf, loneProfile, PACKAGE, type Profile, readProfiles } from './profiles.ts'
import { adviseRemoval, repairLayer } from './repair.ts'
import { composeRows, type Row } from './rows.ts'

export async function planDsh(plan: Plan): Promise<void> {
  const { options } = plan
  const home = homeOf(options)
  const lone = options.file === undefined ? undefined : loneProfile(plan.drafts.open(options.file, 'patch'))
  const profiles = lone ? [lone] : await readProfiles(plan)
  const chosen = profiles.filter(({ name }) => lone || name === (options.profile ?? name))
  if (options.profile !== undefined && chosen.length === 0) {
    const known = profiles.map(({ name }) => name).join(', ') || 'none'
    throw new UsageError(`${home} has no profile ${options.profile}. It has: ${known}.`)
  }
  const presets = lone ? [] : textsUnder(join(home, '.agent-presets'), true, /\.ya?ml$/)
  const context: MoveContext = {
    plan,
    profiles,
    presets: presets.map(({ text }) => text).filter((text) => text.includes('toolFilter')),
    record: (users) => (lone ? undefined : { home, profiles: users.map(({ name }) => name) }),
  }

  for (const draft of new Set(chosen.flatMap(({ layers }) => layers))) {
    const users = profiles.filter(({ layers }) => layers.includes(draft))
    repairLayer(plan, { draft, users, dsh: context.record(users) })
  }
  const seen = new Set<string>()
  for (const profile of chosen) {
    adviseRemoval(plan, profile)
    moveRows(context, profile, seen)
    if (profile.isAssumed)
      plan.warnings.add(
        `Profile ${profile.name} was judged by its files alone, since only the desktop app may open it. After a change, restart the app and look at "MCP servers" in its settings.`,
      )
    if (profile.fault) plan.warnings.add(`Profile ${profile.name} was not checked: ${profile.fault}.`)
  }

  if (lone)
    plan.warnings.add(
      `The profiles were not checked. Each one that reads this file needs ${PACKAGE}, and only its last ${ROW_ID} patch counts.`,
    )
  const changed = lone
    ? []
    : profiles.filter(
        ({ layers, fault, isAssumed }) => !fault && !isAssumed && layers.some((draft) => draft.isChanged),
      )
  plan.checks.push(...changed.map((profile) => () => verify(plan, profile)))
  if (changed.some(({ layers }) => layers[1]?.isChanged)) {
    plan.warnings.add(
      `A profile that you create later gets no server that left ${join(home, 'cordis.patch.yml')}.`,
    )
  }
}

/** Asks DSH what it makes of the written files. */
async function verify(plan: Plan, profile: Profile): Promise<void> {
  const actual = composeRows(await dump(plan.options, profile.name, '--dump-config'), [])
  const servers = (rows: Row[]): unknown => [
    nativeRows(rows)
      .map((row) => [nameOf(row), serverOf(row)])
      .sort(),
    // While an old bundle is installed too, DSH gives the patches to the later of the two rows.
    rows.findLast(({ fields }) => fields.id === ROW_ID || fields.name === PACKAGE)?.fields.config,
  ]
  if (isSame(servers(actual), servers(composeRows(profile.bundled, profile.layers)))) return
  throw new Error(
    `dsh --profile ${profile.name} --dump-config did not show the planned servers, so the change was rolled back.`,
  )
}
