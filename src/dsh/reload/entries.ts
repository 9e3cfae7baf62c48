import { type Entry, type Fiber, fiberOf, fibersOf, type Root, type Tree } from '../compat/cordis.ts'
import { perHost } from '../live-gateway.ts'

/**
 * Every row of the profile and of the agent presets in use. The loader lists only the preset that was mounted
 * last, so the others are found by their fibers, and remembered for when a failed reload leaves them none.
 */
export function entriesOf(root: Root): Entry[] {
  const known = perHost<Map<Fiber, Tree>>('entry-trees')
  const trees = known.get(root) ?? new Map<Fiber, Tree>()
  known.set(root, trees)
  for (const { entry } of fibersOf(root)) if (entry) trees.set(entry.parent.tree.ctx.fiber, entry.parent.tree)
  for (const fiber of trees.keys()) if (fiber.uid === null) trees.delete(fiber)
  const listed = root.get('loader')?.entries() ?? []
  return [...new Set([...listed, ...[...trees.values()].flatMap((tree) => [...tree.entries()])])]
}

/** A plugin that mounts a tree, as that of the presets does, has a `subtree` too. */
export function isGroup(entry: Entry): boolean {
  return Boolean(entry.options.group || (entry.subtree && entry.subtree.ctx.fiber === fiberOf(entry)))
}

/** The entry, and then the groups and trees around it. */
export function lineageOf(entry: Entry | undefined): Entry[] {
  return entry ? [entry, ...lineageOf(entry.parent.ctx.fiber.entry)] : []
}
