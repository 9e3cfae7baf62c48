import { unwrapEntry, wordsOf } from '../../clients/wrapping.ts'
import type { Path } from '../../config/types.ts'
import type { Draft } from '../../config-edit/draft.ts'
import { asList, asMap, identityOf, isSame } from '../../config-edit/text/values.ts'
import type { Step } from './record.ts'
import { findPlace } from './steps.ts'

/** `kept` is a server that the user edited since: it is switched off, not removed. `missing` is a wrapped one that is not found. */
export type Reversal = 'done' | 'kept' | 'missing' | 'conflict'

/** Reverses one step. A step that never landed, or was reversed already, changes nothing. */
export function reverseStep(draft: Draft, step: Step): Reversal {
  const path = findPlace(draft, step.path)
  const current = path && draft.get(path)
  switch (step.op) {
    case 'wrap':
      if (!path || !current) return 'missing'
      draft.set(path, unwrapEntry(asMap(current), step.hadArgs))
      return 'done'
    case 'set':
      if (path && isSame(current, step.before)) return 'done'
      if (!path || !draft.exists || !isSame(current, step.after)) return 'conflict'
      draft.set(path, step.before)
      return 'done'
    case 'add':
      return path ? takeOut(draft, path, step.item) : 'done'
    case 'remove':
      if (!path) return 'conflict'
      if (!asList(current).some((item) => isSame(item, step.item))) {
        draft.set(path, asList(current).toSpliced(step.index, 0, step.item))
      }
      return 'done'
  }
}

/** The step at its entry's new name, if the user renamed it. `others` are the steps that other entries answer to. */
export function followRename(draft: Draft, step: Step, others: Step[]): Step {
  const path = step.op === 'wrap' && findPlace(draft, step.path)
  if (!path || draft.get(path) !== undefined) return step
  const renamed = Object.entries(asMap(draft.get(path.slice(0, -1))))
    // The first two words may have been repaired since.
    .filter(([, entry]) => isSame(wordsOf(asMap(entry)).slice(2), step.words?.slice(2)))
    .map(([name]) => ({ ...step, path: step.path.with(-1, name) }))
  return (
    renamed.find(
      ({ path }) => !others.some((other) => other.file === step.file && isSame(other.path, path)),
    ) ?? step
  )
}

function takeOut(draft: Draft, path: Path, added: unknown): Reversal {
  const items = asList(draft.get(path))
  const same = items.findLastIndex((item) => isSame(item, added))
  if (same >= 0) {
    draft.set([...path, same], undefined)
    return 'done'
  }
  const isServer = typeof asMap(added).serverName === 'string'
  const edited = items.findIndex((item) => isServer && identityOf(item) === identityOf(added))
  if (edited < 0) return 'done'
  draft.set([...path, edited, 'disabled'], true)
  return 'kept'
}
