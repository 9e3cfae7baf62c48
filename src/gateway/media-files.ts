// Binary results for a reader that takes only text. They outlast us, so that the user can open them.
import { randomBytes } from 'node:crypto'
import { lstatSync, mkdtempSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { namesIn, removeIfMine } from '../support/owner.ts'
import { writeWhole } from '../support/write-whole.ts'

const PREFIX = 'lazy-mcp-media-'
/** The rest of the name is what `mkdtemp` adds. */
const FOLDER_NAME = new RegExp(`^${PREFIX}\\w{6}$`)
const LIMITS = { ageMs: 7 * 24 * 3_600_000, bytes: 256 * 2 ** 20, files: 1000 }

interface MediaFolder {
  path: string
  savedAt: number
  size: number
}

/** Returns the path of a private file. */
export function saveMedia(bytes: Buffer, extension: string): string {
  pruneMedia(bytes)
  const folder = mkdtempSync(join(tmpdir(), PREFIX))
  const path = join(folder, `${randomBytes(4).toString('hex')}.${extension}`)
  try {
    writeWhole(path, bytes, { isDisposable: true })
  } catch (error) {
    removeIfMine(folder)
    throw error
  }
  return path
}

/** Removes this user's media files that are past a limit, or would be with `next`. The oldest go first. */
export function pruneMedia(next?: Buffer): void {
  const folders = namesIn(tmpdir()).flatMap((name) => (FOLDER_NAME.test(name) ? inspect(name) : []))
  let [bytes, files] = next ? [next.length, 1] : [0, 0]
  for (const { path, savedAt, size } of folders.sort((a, b) => b.savedAt - a.savedAt)) {
    bytes += size
    files++
    if (bytes > LIMITS.bytes || files > LIMITS.files || Date.now() - savedAt > LIMITS.ageMs)
      removeIfMine(path)
  }
}

function inspect(name: string): MediaFolder[] {
  const path = join(tmpdir(), name)
  try {
    const stats = lstatSync(path)
    if (!stats.isDirectory() || stats.uid !== (process.geteuid?.() ?? stats.uid)) return []
    const size = namesIn(path).reduce((sum, file) => sum + lstatSync(join(path, file)).size, 0)
    return [{ path, savedAt: stats.mtimeMs, size }]
  } catch {
    // Another process has just removed it.
    return []
  }
}
