import { accessSync, constants, existsSync, mkdirSync, readFileSync, rmSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { messageOf, UsageError } from '../support/errors.ts'
import { lockFile } from '../support/lock.ts'
import { whyNotWritten, writeWhole } from '../support/write-whole.ts'
import { backUp } from './backup.ts'
import { dataFolder } from './data-folder.ts'

export interface FileChange {
  file: string
  /** The bytes that were read. Undefined for a file that is not there. */
  before?: Buffer
  after?: Buffer
  /** For a file of our own, which needs no backup. */
  isOurs?: boolean
  /** A new mode for a file that exists. */
  mode?: number
}

export interface ApplyOptions {
  /** Ends each backup's name, as in `config.yml.bak-20270102-093000-before-adopt`. */
  purpose: string
  /** Runs once all is written. If it throws, the files are put back. */
  verify?(): Promise<void>
}

/** A killed run leaves its lock behind, and the next one waits that out. */
const LOCK = {
  stale: 5000,
  retries: { retries: 100, factor: 1, minTimeout: 200 },
}

/**
 * Writes the changes in order, each by a rename, or none of them. A file may come twice.
 * Returns the backups that it made.
 */
export async function applyChanges(
  changes: FileChange[],
  { purpose, verify }: ApplyOptions,
): Promise<string[]> {
  if (changes.length === 0) return []
  const release = await lockEdits()
  const firsts = changes.filter(({ file }, at) => changes.findIndex((other) => other.file === file) === at)
  const backups: string[] = []
  const done: FileChange[] = []
  try {
    for (const change of firsts) {
      checkUnchanged(change)
      const fault = whyReadOnly(change.file)
      if (fault) throw new UsageError(fault)
    }
    for (const { file, before, isOurs } of firsts)
      if (before && !isOurs) backups.push(backUp(file, before, purpose))
    for (const change of changes) {
      const mode = change.mode && statSync(change.file).mode
      write(change)
      done.push({ ...change, mode })
    }
    await verify?.()
    return backups
  } catch (error) {
    const stuck = rollBack(done)
    if (stuck)
      throw new Error(
        `${messageOf(error)} Putting the files back failed too: ${stuck} Each file is whole, and running this again finishes the job. Backups: ${backups.join(', ')}`,
      )
    for (const backup of backups) rmSync(backup)
    throw new UsageError(`${messageOf(error).replace(/\.?$/, '.')} No file was changed.`)
  } finally {
    await release()
  }
}

async function lockEdits(): Promise<() => Promise<void>> {
  try {
    mkdirSync(dataFolder(), { recursive: true, mode: 0o700 })
    return await lockFile(join(dataFolder(), 'edits'), LOCK)
  } catch (error) {
    throw new UsageError(
      `${dataFolder()}: cannot lock this folder: ${whyNotWritten(error)} No file was changed.`,
    )
  }
}

/** The mode counts even for root: whoever set it meant the file to stay. */
export function whyReadOnly(file: string): string | undefined {
  if (existsSync(file) && !isWritable(file)) {
    return `${file}: the file is read-only. Make it writable.`
  }
  let folder = dirname(file)
  while (!existsSync(folder) && dirname(folder) !== folder) folder = dirname(folder)
  return isWritable(folder) ? undefined : `${file}: its folder is read-only. Make it writable.`
}

function isWritable(path: string): boolean {
  try {
    accessSync(path, constants.W_OK)
    return (statSync(path).mode & 0o222) !== 0
  } catch {
    return false
  }
}

function checkUnchanged({ file, before }: FileChange): void {
  const now = existsSync(file) ? readFileSync(file) : undefined
  if (now && before ? now.equals(before) : now === before) return
  const old = before?.toString().split('\n') ?? []
  const lines = now?.toString().split('\n') ?? ['']
  const line = lines.findIndex((text, at) => text !== old[at]) + 1 || lines.length
  throw new UsageError(
    `${file}:${line}: the file changed since it was read. Close the program that uses it, and try again.`,
  )
}

function write(change: FileChange): void {
  const { file, after, mode } = change
  checkUnchanged(change)
  try {
    if (!after) {
      rmSync(file, { force: true })
      return
    }
    mkdirSync(dirname(file), { recursive: true })
    writeWhole(file, after, { mode })
  } catch (error) {
    throw new Error(`${file}: cannot write the file: ${whyNotWritten(error)}`)
  }
}

/** Stops at the first file that cannot be put back, so that the undo record still covers it, and says why. */
function rollBack(done: FileChange[]): string | undefined {
  try {
    for (const { file, before, after, mode } of done.toReversed())
      write({ file, before: after, after: before, mode })
  } catch (error) {
    return messageOf(error)
  }
}
