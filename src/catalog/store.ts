import { join } from 'node:path'
import type { Secrets } from '../support/secrets.ts'
import { readSealed } from './cache-file.ts'
import { sha256 } from './hash.ts'
import type { LaunchIdentity } from './identity.ts'

/** One launch's place in the cache. */
export interface Shelf {
  folder: string
  identity: LaunchIdentity
  secrets: Secrets
}

export interface StoredCatalog {
  /** The JSON that was recorded. */
  json: string
  savedAt: number
}

/** What the starts of one recipe have shown about its inherited variables. */
export interface Launches {
  /** Shown not to matter. */
  ignored: string[]
  /** Shown to matter, for good. */
  counted: string[]
  /** The latest starts, one for each catalog file. */
  starts: Start[]
}

export interface Start {
  file: string
  /** A hash of the first listing of the run. */
  listing: string
  /** `NAME=TAG` words. A tag is too short to tell the value from. */
  tags: string
}

export function readCatalog(shelf: Shelf): StoredCatalog | undefined {
  const name = catalogFile(shelf.identity, readLaunches(shelf))
  const file = readSealed(join(shelf.folder, name), name)
  const json = file && shelf.secrets.reveal(file.body)
  return file && json ? { json, savedAt: file.savedAt } : undefined
}

export function readLaunches({ folder, identity }: Shelf): Launches {
  const name = launchesFile(identity)
  const file = readSealed(join(folder, name), name)
  return file ? (JSON.parse(file.body) as Launches) : { ignored: [], counted: [], starts: [] }
}

/** The fingerprint. An ignored variable still counts as being set. */
export function catalogFile({ recipe, setting, inherited }: LaunchIdentity, { ignored }: Launches): string {
  const variables = inherited.map(([name, value]) => (ignored.includes(name) ? [name] : [name, value]))
  return `${sha256(JSON.stringify([recipe, setting, variables])).slice(0, 32)}.catalog`
}

export function launchesFile({ recipe }: LaunchIdentity): string {
  return `${sha256(recipe).slice(0, 32)}.launches`
}
