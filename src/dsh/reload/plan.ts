import {
  type Entry,
  failedPartsOf,
  fiberOf,
  fibersOf,
  phaseOf,
  provides,
  type Root,
} from '../compat/cordis.ts'
import { moduleOf } from '../compat/rows.ts'
import type { Mode } from './definition.ts'
import { canTraceDependents, fibersStoppedBy, roleInTurn, rulesOverCalls } from './dependents.ts'
import { entriesOf, isGroup, lineageOf } from './entries.ts'
import { isNativeServer } from './match.ts'
import { ModuleCache } from './module-cache.ts'
import { findOwnCode, type OwnCode } from './own-files.ts'

/** What reloading one row involves. Making it changes nothing. */
export interface Plan {
  /** The entries that get new code: those named, and every other instance of a file that is read again. */
  hard: Entry[]
  soft: Entry[]
  /** The entries that Cordis restarts by itself, because they inject a service of the others. */
  dependents: Entry[]
  /** Each entry of which any part restarts. */
  involved: Set<Entry>
  /** Those of them with a guard or hook. */
  ruling: Set<Entry>
  /** Whether an involved entry is active, with no more failed parts than it has now. */
  isUp(entry: Entry): boolean
  code?: OwnCode & { cache: ModuleCache }
}

/** `isNested` tells that the reload is called from inside another call. Throws when it cannot be done. */
export async function planReload(root: Root, named: Entry, mode: Mode, isNested: boolean): Promise<Plan> {
  const entries = entriesOf(root)
  if (!entries.includes(named)) throw new Error(`${named.id} is no longer in the profile.`)
  if (named.disabled) throw new Error(`${named.id} is disabled. Enable it in the profile's cordis.patch.yml.`)
  const live = entries.filter((entry) => !entry.disabled && !isGroup(entry))
  // Presets share their ids.
  const leaves = live.filter((entry) => lineageOf(entry).some(({ id }) => id === named.id))
  if (leaves.length === 0) throw new Error(`the group ${named.id} has no enabled entry.`)
  if (!canTraceDependents(root)) {
    throw new Error(
      `this DSH does not show what depends on ${named.id}, so nothing was reloaded. Restart DSH instead, or update lazy-mcp.`,
    )
  }
  refuseIfVital(root, named, leaves, isNested)

  const edited = mode === 'soft' ? [] : leaves.filter((entry) => !isNativeServer(entry))
  const { hard, code } = edited.length > 0 ? await planImport(root, edited, live) : { hard: [] as Entry[] }
  const soft = leaves.filter((entry) => !hard.includes(entry))
  const restarted = [...hard, ...soft]
  refuseIfVital(root, named, restarted, isNested)

  const fibers = fibersStoppedBy(root, restarted)
  const roots = new Set([...fibers].map((fiber) => fiberOf(fiber.entry) === fiber && fiber.entry))
  const dependents = live.filter((entry) => roots.has(entry) && !restarted.includes(entry))
  const involved = new Set([...restarted, ...[...fibers].flatMap(({ entry }) => entry ?? [])])
  const ruling = new Set([...fibers].filter(rulesOverCalls).flatMap(({ entry }) => entry ?? []))
  const failed = new Map([...involved].map((entry) => [entry, failedPartsOf(root, entry).length]))
  const isUp = (entry: Entry): boolean =>
    phaseOf(entry) === 'active' && failedPartsOf(root, entry).length <= (failed.get(entry) ?? 0)
  return { hard, soft, dependents, involved, ruling, isUp, code }
}

export function restartedBy({ hard, soft, dependents }: Plan): Entry[] {
  return [...hard, ...soft, ...dependents]
}

async function planImport(root: Root, edited: Entry[], live: Entry[]): Promise<Pick<Plan, 'hard' | 'code'>> {
  const loader = root.get('loader')?.internal
  if (!loader?.loadCache) {
    throw new Error(
      "Node's module loader cannot be reached in this DSH, so edited code cannot be loaded. " +
        'Restart DSH for that. mode "soft" still re-applies the old code.',
    )
  }
  const cache = new ModuleCache(loader)
  const fileOf = new Map<Entry, string | undefined>()
  for (const entry of live) fileOf.set(entry, await moduleFileOf(entry, cache))
  const lost = edited.find((entry) => !fileOf.get(entry))
  if (lost) {
    throw new Error(
      `the module ${moduleOf(lost)} of ${lost.id} resolves to no file. Restore it, or use mode "soft".`,
    )
  }
  const filesOf = (entries: Entry[]): string[] => entries.flatMap((entry) => fileOf.get(entry) ?? [])
  const reloaded = filesOf(edited)
  const code = await findOwnCode(cache, {
    reloaded,
    others: filesOf(live).filter((file) => !reloaded.includes(file)),
    host: filesOf(fibersOf(root).flatMap((fiber) => (roleInTurn(fiber, false) && fiber.entry) || [])),
  })
  const shared = edited.find((entry) => !code.files.has(fileOf.get(entry) ?? ''))
  if (shared) throw new Error(`DSH itself imports the module of ${shared.id}. Restart DSH to load its edits.`)
  return { hard: live.filter((entry) => code.files.has(fileOf.get(entry) ?? '')), code: { ...code, cache } }
}

/** A preset looks for a package from the profile around it, and for a relative path beside itself. */
async function moduleFileOf(entry: Entry, cache: ModuleCache): Promise<string | undefined> {
  const { name } = entry.options
  const bases = new Set(lineageOf(entry).map(({ parent }) => parent.tree.ctx.baseUrl))
  let unloaded: string | undefined
  for (const base of bases) {
    const file = await cache.resolve(name, base)
    if (name.startsWith('.') || (file && cache.has(file))) return file
    unloaded ??= file
  }
  return unloaded
}

function refuseIfVital(root: Root, named: Entry, entries: Entry[], isNested: boolean): void {
  const fibers = [...fibersStoppedBy(root, entries)]
  for (const fiber of fibers) {
    const role = roleInTurn(fiber, isNested)
    if (!role) continue
    const how = fiber.entry === named ? 'it' : `it would restart ${fiber.entry?.id}, which`
    throw new Error(`the running turn depends on ${named.id}: ${how} ${role}. Restart DSH instead.`)
  }
  // DSH's launcher registers its watch with that service only once.
  if (fibers.some((fiber) => provides(fiber, 'hmr'))) {
    throw new Error(
      `after a reload of ${named.id}, DSH would not follow edits to the profile. Restart DSH instead.`,
    )
  }
}
