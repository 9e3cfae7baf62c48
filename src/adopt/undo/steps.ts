import type { Path } from '../../config/types.ts'
import type { Draft } from '../../config-edit/draft.ts'
import { asList, identityOf } from '../../config-edit/text/values.ts'
import type { Segment, Step } from './record.ts'

// Each edit that adopt makes, returning the step that records it.

export function setValue(draft: Draft, path: Path, after: unknown): Step {
  const step: Step = { op: 'set', ...placeOf(draft, path), before: draft.get(path), after }
  draft.set(path, after)
  return step
}

export function addItem(draft: Draft, path: Path, item: unknown): Step {
  draft.set(path, [...asList(draft.get(path)), item])
  return { op: 'add', ...placeOf(draft, path), item }
}

export function removeItem(draft: Draft, path: Path): Step {
  const index = Number(path.at(-1))
  const step: Step = { op: 'remove', ...placeOf(draft, path.slice(0, -1)), index, item: draft.get(path) }
  draft.set(path, undefined)
  return step
}

function placeOf(draft: Draft, path: Path): { file: string; path: Segment[] } {
  const segments = path.map((key, at) =>
    typeof key === 'string' ? key : { index: key, identity: identityOf(draft.get(path.slice(0, at + 1))) },
  )
  return { file: draft.file, path: segments }
}

/** Where a recorded place is now, after the user may have added and moved rows. Its last keys need not exist. */
export function findPlace(draft: Draft, [segment, ...rest]: Segment[], parent: Path = []): Path | undefined {
  if (segment === undefined) return parent
  const candidates =
    typeof segment === 'string'
      ? [segment]
      : asList(draft.get(parent))
          .flatMap((item, index) => (identityOf(item) === segment.identity ? [index] : []))
          .sort((a, b) => Math.abs(a - segment.index) - Math.abs(b - segment.index))
  const found = candidates.map((key) => findPlace(draft, rest, [...parent, key]))
  return found.find((path) => path && draft.get(path) !== undefined) ?? found.find(Boolean)
}
