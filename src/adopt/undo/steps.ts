import type { Path } from '../../config/types.ts'
import type { Draft } from '../files/draft.ts'
import { asList, getIn, identityOf } from '../text/values.ts'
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
export function findPlace(value: unknown, [segment, ...rest]: Segment[]): Path | undefined {
  if (segment === undefined) return []
  const candidates =
    typeof segment === 'string'
      ? [segment]
      : asList(value)
          .flatMap((item, index) => (identityOf(item) === segment.identity ? [index] : []))
          .sort((a, b) => Math.abs(a - segment.index) - Math.abs(b - segment.index))
  const found = candidates.flatMap((key): Path[] => {
    const tail = findPlace(getIn(value, [key]), rest)
    return tail ? [[key, ...tail]] : []
  })
  return found.find((path) => getIn(value, path) !== undefined) ?? found[0]
}
