import { mkdirSync, readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { codeOf } from '../support/errors.ts'
import { CACHE_FILE_NAME, seal } from './cache-file.ts'
import { sha256 } from './hash.ts'
import { learn } from './learn.ts'
import { catalogFile, launchesFile, readLaunches, type Shelf } from './store.ts'

/**
 * Stores a catalog, and throws if the cache cannot be written. `listing` is given for the first listing of a
 * run, as only that can be compared between launches.
 *
 * No lock is taken: each file is replaced whole, so the worst that a race can do is to cost one more start.
 */
export function recordCatalog(shelf: Shelf, json: string, listing?: string): void {
  const { folder, identity, secrets } = shelf
  const before = readLaunches(shelf)
  const after = listing === undefined ? before : learn(before, identity, sha256(secrets.conceal(listing)))
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  write(folder, catalogFile(identity, after), secrets.conceal(json))
  if (after === before) return
  write(folder, launchesFile(identity), JSON.stringify(after))
  for (const { file } of before.starts) {
    if (!after.starts.some((start) => start.file === file)) rmSync(join(folder, file), { force: true })
  }
}

/** Removes our files, and no others. Returns how many catalogs went. */
export function clearCache(folder: string): number {
  const ours = listFolder(folder).filter((name) => CACHE_FILE_NAME.test(name))
  for (const name of ours) rmSync(join(folder, name), { force: true })
  return ours.filter((name) => name.endsWith('.catalog')).length
}

function write(folder: string, name: string, body: string): void {
  writeFileAtomic.sync(join(folder, name), seal(name, body), { mode: 0o600, fsync: false })
}

function listFolder(folder: string): string[] {
  try {
    return readdirSync(folder)
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return []
    throw error
  }
}
