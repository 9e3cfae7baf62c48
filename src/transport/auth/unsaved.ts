// Tokens that the disk would not take. The old refresh token is spent by then, so these are the only ones that work.
import { existsSync, readFileSync, rmSync } from 'node:fs'
import { whyNotWritten, writeWhole } from '../../support/write-whole.ts'

/** By file. They count only while the file still holds what they replace, and so not after a logout or a login. */
const unsaved = new Map<string, { text: string; replaces?: string }>()

/** More than new tokens add to a file. */
const ROOM_BYTES = 16_384
let isShortLived = false

/** For a command that exits in a moment, and so cannot wait for room on the disk. */
export function neverKeepUnsaved(): void {
  isShortLived = true
}

/** Throws if tokens that were fetched now would be lost. Call it before the old ones are spent. */
export function checkRoom(file: string): void {
  if (!isShortLived) return
  const trial = `${file}.room`
  try {
    writeWhole(trial, Buffer.alloc(ROOM_BYTES, ' '))
    rmSync(trial)
  } catch (error) {
    throw new Error(`new tokens could not be saved in ${file}: ${whyNotWritten(error)}`)
  }
}

/** The text of a credentials file, as it would be had every write worked. */
export function readLatest(file: string): string {
  const onDisk = readFileSync(file, 'utf8')
  const kept = unsaved.get(file)
  return kept?.replaces === onDisk ? kept.text : onDisk
}

export function keepUnsaved(file: string, text: string): void {
  if (unsaved.size === 0) process.on('exit', saveAll)
  unsaved.set(file, { text, replaces: textOf(file) })
}

export function dropUnsaved(file: string): void {
  if (unsaved.delete(file) && unsaved.size === 0) process.off('exit', saveAll)
}

/** Tells whether nothing is left to save. */
export function saveUnsaved(file: string): boolean {
  const kept = unsaved.get(file)
  try {
    if (kept?.replaces !== undefined && kept.replaces === textOf(file))
      writeWhole(file, kept.text, { mode: 0o600 })
  } catch {
    // The failure was reported when the tokens were kept.
    return false
  }
  dropUnsaved(file)
  return true
}

function saveAll(): void {
  for (const file of unsaved.keys()) saveUnsaved(file)
}

function textOf(file: string): string | undefined {
  return existsSync(file) ? readFileSync(file, 'utf8') : undefined
}
