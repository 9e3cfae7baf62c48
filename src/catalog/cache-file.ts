import { readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { sha256 } from './hash.ts'

/** Changes whenever a body's shape does. Files of another format are ignored, and in time replaced. */
const FORMAT = 'lazy-mcp cache 2'

/** The names of all files that we keep in the cache folder, with the suffix of a write that was cut short. */
export const CACHE_FILE_NAME = /^[0-9a-f]{32}\.(?:catalog|rules|starts)(?:\..+\.tmp)?$/

/** A line that vouches for the name and the body, then the body. So a body that is read needs no other check. */
export function seal(name: string, body: string): string {
  return `${FORMAT} ${sha256(`${name}\n${body}`)}\n${body}`
}

/** Undefined for a file that is missing, damaged, of another format or another user's. */
export function readSealed(folder: string, name: string): { body: string; savedAt: number } | undefined {
  const path = join(folder, name)
  try {
    const stats = statSync(path, { throwIfNoEntry: false })
    if (!stats?.isFile() || stats.uid !== (process.geteuid?.() ?? stats.uid)) return undefined
    const text = readFileSync(path, 'utf8')
    const body = text.slice(text.indexOf('\n') + 1)
    return seal(name, body) === text ? { body, savedAt: stats.mtimeMs } : undefined
  } catch {
    // An unreadable cache is an empty one.
    return undefined
  }
}
