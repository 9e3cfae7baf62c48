import { recordCatalog } from '../catalog/record.ts'
import { readCatalog, type Shelf, type StoredCatalog } from '../catalog/store.ts'
import type { Abilities } from '../upstream/abilities.ts'

// A launch has one catalog for each set of abilities that we declared to it, and a note of the latest set.
const LATEST = 'latest'

/** The catalog that was listed for `abilities`, or else one that was listed for another client. */
export function loadCatalog(
  shelf: Shelf,
  abilities: Abilities,
): (StoredCatalog & { listedFor: string }) | undefined {
  const load = (listedFor: string | undefined): ReturnType<typeof loadCatalog> => {
    if (listedFor === undefined) return undefined
    const stored = readCatalog(within(shelf, listedFor))
    return stored && { ...stored, listedFor }
  }
  const latest = (): string | undefined => JSON.parse(readCatalog(within(shelf, LATEST))?.json ?? '[]')[0]
  return load(abilities.join()) ?? (abilities.length > 0 ? load('') : undefined) ?? load(latest())
}

export function saveCatalog(shelf: Shelf, abilities: Abilities, json: string, listing?: string): void {
  recordCatalog(within(shelf, abilities.join()), json, listing)
  if (abilities.length > 0 && listing !== undefined)
    recordCatalog(within(shelf, LATEST), JSON.stringify([abilities.join()]))
}

function within(shelf: Shelf, part: string): Shelf {
  return { ...shelf, identity: { ...shelf.identity, setting: `${shelf.identity.setting} for ${part}` } }
}
