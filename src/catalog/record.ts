import { mkdirSync, readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { codeOf } from '../support/errors.ts'
import { writeWhole } from '../support/write-whole.ts'
import { CACHE_FILE_NAME, seal } from './cache-file.ts'
import { sha256 } from './hash.ts'
import { learn, tagsOf } from './learn.ts'
import { type CacheKey, catalogFile, entryOf, readRules, readStarts, recipeFile } from './store.ts'

/** Enough for many projects and clients. Past it the oldest go, so launches that never repeat fill no disk. */
const CATALOGS_PER_RECIPE = 100

/**
 * Stores a catalog, and throws if the cache cannot be written. `listing` is given for the first listing of a
 * run, as only that can be compared between launches.
 *
 * No lock is taken: each file is replaced whole, so the worst that a race can do is to cost one more start.
 */
export function recordCatalog(key: CacheKey, json: string, listing?: string): void {
  const { folder, identity } = key
  const secrets = key.secrets()
  const startsFile = recipeFile(identity, 'starts')
  const starts = readStarts(key)
  const digest = listing === undefined ? undefined : sha256(secrets.conceal(listing))
  const before = readRules(key)
  const rules = digest ? learn(before, starts, identity, digest) : before
  const file = catalogFile(identity, rules)

  mkdirSync(folder, { recursive: true, mode: 0o700 })
  write(folder, file, secrets.conceal(json))
  if (!isDeepStrictEqual(rules, before)) write(folder, recipeFile(identity, 'rules'), JSON.stringify(rules))
  if (!digest && starts.some((start) => start.file === file)) return
  const all = [
    ...starts.filter((start) => start.file !== file),
    { file, entry: entryOf(identity, rules), listing: digest, tags: digest ? tagsOf(identity) : undefined },
  ]
  write(folder, startsFile, JSON.stringify(all.slice(-CATALOGS_PER_RECIPE)))
  for (const old of all.slice(0, -CATALOGS_PER_RECIPE)) rmSync(join(folder, old.file), { force: true })
}

/** Removes our files, and no others. Returns how many catalogs went. */
export function clearCache(folder: string): number {
  const ours = listFolder(folder).filter((name) => CACHE_FILE_NAME.test(name))
  for (const name of ours) rmSync(join(folder, name), { force: true })
  return ours.filter((name) => name.endsWith('.catalog')).length
}

function write(folder: string, name: string, body: string): void {
  writeWhole(join(folder, name), seal(name, body), { mode: 0o600, isDisposable: true })
}

function listFolder(folder: string): string[] {
  try {
    return readdirSync(folder)
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return []
    throw error
  }
}
