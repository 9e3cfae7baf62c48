import { ROW_ID } from '../../config/dsh-names.ts'
import { isExpression } from '../../config/syntax.ts'
import { asList, isSame } from '../../config-edit/text/values.ts'
import type { JsonObject } from '../../support/json.ts'
import { forShell } from '../../support/text.ts'
import type { Excuse, Plan } from '../plan.ts'
import { addServer, canAddServers, findServer } from '../server-list.ts'
import type { Adoption } from '../undo/record.ts'
import { addItem, setValue } from '../undo/steps.ts'
import { isOff, nameOf, nativeRows, serverOf, whyStay } from './native.ts'
import { installCommand, PACKAGE, type Profile } from './profiles.ts'
import { composeRows, type Place, type Row } from './rows.ts'

interface View {
  profile: Profile
  rows: Row[]
  ours?: Row
}

/** One native row as one profile sees it. */
interface Sighting extends View {
  row: Row
}

export interface MoveContext {
  plan: Plan
  profiles: Profile[]
  presets: string[]
  record(profiles: Profile[]): Adoption['dsh']
}

/** Disables each native row of `profile`, and gives its server to every profile that would lose it, and to no other. */
export function moveRows(context: MoveContext, profile: Profile, seen: Set<string>): void {
  const { plan } = context
  for (const row of nativeRows(viewOf(profile).rows)) {
    const place = switchOf(row)
    const key = JSON.stringify([place?.draft.file, place?.path, row.fields.id])
    if (seen.has(key) || !plan.wants(nameOf(row))) continue
    seen.add(key)
    const id = typeof row.fields.id === 'string' ? row.fields.id : undefined
    const subject = { client: 'dsh', server: nameOf(row), file: (place?.draft ?? profile.layers[0]).file, id }
    const views = context.profiles.map(viewOf)
    const sightings = views.flatMap((view) =>
      nativeRows(view.rows)
        .filter((other) =>
          place ? isSamePlace(switchOf(other), place) : view.profile === profile && other.fields.id === id,
        )
        .map((other) => ({ ...view, row: other })),
    )
    const excuse =
      sightings.map((one) => whyStay(one.row, one.rows, context.presets)).find(Boolean) ??
      whyUnsafe(plan, sightings, views)
    if (excuse || !place) {
      plan.skip(subject, ...(excuse ?? ['plugin-supplied', 'a bundle supplies it']))
      continue
    }
    const steps = sightings.flatMap((one) => {
      const { draft, path } = configPlace(plan, one.profile)
      return addServer(plan, draft, [...path, 'config'], serverOf(one.row))
    })
    const to = [...new Set(steps.map(({ file }) => file))]
    const [field, value] = row.offSwitch ?? ['disabled', true]
    steps.push(setValue(place.draft, [...place.path, field], value))
    plan.adopt(
      { ...subject, action: 'moved', to },
      steps,
      context.record(sightings.map((one) => one.profile)),
    )
  }
}

function viewOf(profile: Profile): View {
  const rows = composeRows(profile.bundled, profile.layers)
  return { profile, rows, ours: rows.findLast(({ fields }) => fields.name === PACKAGE) }
}

/** Where `disabled: true` has the last word. */
function switchOf(row: Row): Place | undefined {
  return row.setAt.disabled ?? row.insertedAt
}

function isSamePlace(a: Place | undefined, b: Place | undefined): boolean {
  return a !== undefined && a.draft === b?.draft && isSame(a.path, b.path)
}

/** Why the move would change some profile's tools. */
function whyUnsafe(plan: Plan, sightings: Sighting[], views: View[]): Excuse | undefined {
  const unread = views.find(
    ({ profile }) => profile.fault && sightings.some((one) => one.profile === profile),
  )?.profile
  if (unread) {
    const file = forShell(sightings[0]?.row.insertedAt?.draft.file ?? '')
    return [
      'unresolved',
      `profile ${unread.name} could not be checked: ${unread.fault}. To edit without checking: lazy-mcp adopt --file ${file}`,
      true,
    ]
  }
  const lacking = sightings.filter(({ ours }) => !ours).map(({ profile }) => profile)
  for (const profile of lacking) plan.commands.add(installCommand(profile))
  if (lacking.length > 0) {
    const inApp = lacking.some(({ isAssumed }) => isAssumed)
      ? '. If dsh refuses the profile desktop, add the plugin inside the desktop app'
      : ''
    return [
      'cannot-work',
      `profile ${lacking.map(({ name }) => name).join(', ')} would lose it, having no ${PACKAGE}. Run ${lacking.map(installCommand).join(' and ')}${inApp}`,
      true,
    ]
  }
  return sightings.map((one) => whyNoRoom(one, sightings, views)).find(Boolean)
}

function whyNoRoom(
  { profile, ours, row }: Sighting,
  sightings: Sighting[],
  views: View[],
): Excuse | undefined {
  const where = profile.name ? `in profile ${profile.name}, ` : ''
  if (!ours || isOff(ours) || isExpression(ours.fields.disabled))
    return ['cannot-work', `${where}the row ${ROW_ID} may be off. Remove its disabled field`, true]
  const { config } = ours.fields
  if (!canAddServers(config))
    return ['js-expression', `${where}the servers of ${ROW_ID} are not a plain list. Write them as one`, true]
  const server: JsonObject = serverOf(row)
  const namesake = findServer(config, server.serverName)
  if (namesake && !isSame(namesake, server))
    return ['already-lazy', `${where}${ROW_ID} has another server of this name. Remove one of the two`]

  const file = ours.setAt.config?.draft ?? profile.layers[0]
  const isUnchanged = (view: View): boolean =>
    sightings.some((one) => one.profile === view.profile && isSame(serverOf(one.row), server))
  const gaining = namesake
    ? undefined
    : views.find(
        (view) =>
          (view.ours || view.profile.fault) && view.profile.layers.includes(file) && !isUnchanged(view),
      )
  if (!gaining) return undefined
  const fix = `Move the ${ROW_ID} patch from there into each profile's own file, then run lazy-mcp adopt --client dsh`
  return ['cannot-work', `profile ${gaining.profile.name} would gain it, through ${file.file}. ${fix}`, true]
}

/** The patch that gives our row its config. A new one repeats a bundle's config, since a patch replaces that whole. */
function configPlace(plan: Plan, profile: Profile): Place {
  const { ours } = viewOf(profile)
  if (ours?.setAt.config) return ours.setAt.config
  const [draft] = profile.layers
  if (draft.value == null) plan.shared.push(setValue(draft, [], []))
  plan.shared.push(addItem(draft, [], { id: ours?.fields.id ?? ROW_ID, config: ours?.fields.config ?? {} }))
  return { draft, path: [asList(draft.value).length - 1] }
}
