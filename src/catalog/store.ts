// Names a launch's files in the cache, and reads them.
import { hasSlots, type Secrets } from '../support/secrets.ts'
import { readSealed } from './cache-file.ts'
import { sha256 } from './hash.ts'
import type { LaunchIdentity } from './identity.ts'

/** One launch's place in the cache. */
export interface CacheKey {
  folder: string
  identity: LaunchIdentity
  /** Few catalogs need them to be read, and finding them takes a pass over the environment. */
  secrets(): Secrets
}

export interface StoredCatalog {
  /** The JSON that was recorded. */
  json: string
  savedAt: number
}

/** The start that last wrote one catalog file. */
export interface Start {
  file: string
  /** The same for launches that differ only in their folder and inherited variables. */
  entry?: string
  /** A hash of the first listing of the run. Absent for a file that is evidence of nothing. */
  listing?: string
  /** A `NAME=TAG` word for each inherited variable. A tag is too short to tell the value from. */
  tags?: string[]
}

/** What the starts of one recipe have shown about its inherited variables. */
export interface Rules {
  /** Shown not to matter. */
  ignored: string[]
  /** Shown to matter, for good. */
  counted: string[]
}

export function readCatalog(key: CacheKey): StoredCatalog | undefined {
  return readFile(key, catalogFile(key.identity, readRules(key)))
}

/** The latest of the same entry and files, from any folder and environment. */
export function readLatestCatalog(key: CacheKey): StoredCatalog | undefined {
  const entry = entryOf(key.identity, readRules(key))
  const latest = readStarts(key).findLast((start) => start.entry === entry)
  return latest && readFile(key, latest.file)
}

export function readStarts({ folder, identity }: CacheKey): Start[] {
  return JSON.parse(readSealed(folder, recipeFile(identity, 'starts'))?.body ?? '[]') as Start[]
}

export function entryOf(identity: LaunchIdentity, rules: Rules): string {
  return catalogFile({ ...identity, directory: undefined, inherited: [] }, rules).slice(0, 16)
}

function readFile(key: CacheKey, name: string): StoredCatalog | undefined {
  const file = readSealed(key.folder, name)
  const json = file && (hasSlots(file.body) ? key.secrets().reveal(file.body) : file.body)
  return file && json ? { json, savedAt: file.savedAt } : undefined
}

export function readRules({ folder, identity }: CacheKey): Rules {
  const file = readSealed(folder, recipeFile(identity, 'rules'))
  return file ? (JSON.parse(file.body) as Rules) : { ignored: [], counted: [] }
}

/** The fingerprint. An ignored variable still counts as being set, and an ignored file as being there. */
export function catalogFile(
  { recipe, setting, directory, inherited, files }: LaunchIdentity,
  { ignored }: Rules,
): string {
  const variables = [...inherited, ...files].map(([name, value]) =>
    ignored.includes(name) ? [name] : [name, value],
  )
  return `${sha256(JSON.stringify([recipe, setting, directory, variables])).slice(0, 32)}.catalog`
}

export function recipeFile({ recipe }: LaunchIdentity, kind: 'rules' | 'starts'): string {
  return `${sha256(recipe).slice(0, 32)}.${kind}`
}
