// A moved server that the user has since deleted or switched off must not come back to life in its old place.
import * as v from 'valibot'
import { flag } from '../../config/fields.ts'
import type { Draft } from '../../config-edit/draft.ts'
import { asList, asMap, identityOf, isSame } from '../../config-edit/text/values.ts'
import type { Plan } from '../plan.ts'
import type { Adoption, Step } from './record.ts'
import { findPlace } from './steps.ts'

/** `partly` is for a server that moved into several DSH profiles, and is still on in some. */
export type Fate = 'deleted' | 'disabled' | 'partly'

type Open = (file: string) => Draft

/** Undefined for a server that is to return. A run that was killed and repeated has left twins among `all`. */
export function fateOf({ server, file, steps }: Adoption, all: Adoption[], open: Open): Fate | undefined {
  const departure = steps.at(-1)
  if (departure?.op !== 'set' || isSame(valueAt(departure, open), departure.before)) return undefined
  const fates = all
    .filter((other) => other.server === server && other.file === file)
    .flatMap((twin) => twin.steps.filter((step) => step.op === 'add'))
    .filter(({ item }) => typeof asMap(item).serverName === 'string')
    .map((step) => fateInList(step, open))
  return fates.some(Boolean) && !fates.every(Boolean) ? 'partly' : fates[0]
}

export function leaveOut(plan: Plan, adoption: Adoption, fate: Fate): void {
  const { client, server, file } = adoption
  if (fate === 'partly') {
    const detail =
      'it is deleted or off in some profiles, and would return to all. Make them agree, and undo again'
    plan.skip({ client, server, file }, 'edited-since', detail, true)
    return
  }
  plan.undone.add(adoption)
  const what = fate === 'deleted' ? 'deleted or renamed' : 'switched off'
  const detail = `you ${what} its moved entry, so it is not put back. The .bak file has the old one`
  plan.skip({ client, server, file }, 'withdrawn', detail)
}

/** With the whole file or row gone, the user has left lazy-mcp and not this server. */
function fateInList(step: Step & { op: 'add' }, open: Open): Fate | undefined {
  const draft = open(step.file)
  if (!draft.exists || !findPlace(draft, step.path)) return undefined
  const entry = asList(valueAt(step, open)).find((item) => identityOf(item) === identityOf(step.item))
  if (entry === undefined) return 'deleted'
  const says = (value: unknown): unknown => v.safeParse(flag, value).output
  const { disabled, enabled } = asMap(entry)
  return says(disabled) === true || says(enabled) === false ? 'disabled' : undefined
}

function valueAt({ file, path }: Step, open: Open): unknown {
  const place = findPlace(open(file), path)
  return place && open(file).get(place)
}
