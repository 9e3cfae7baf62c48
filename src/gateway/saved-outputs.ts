import { randomBytes } from 'node:crypto'
import { closeSync, existsSync, openSync, readSync } from 'node:fs'
import { join } from 'node:path'
import { removeIfMine } from '../support/owner.ts'
import { makeTemporaryFolder, type TemporaryFolder } from '../support/temporary-folder.ts'
import { writeWhole } from '../support/write-whole.ts'

const MAX_TOTAL_BYTES = 256 * 2 ** 20
const MAX_COUNT = 5000
/** A script's small result is not worth a file. */
const MAX_UNWRITTEN_BYTES = 8 * 1024

export interface SavedOutput {
  id: string
  size: number
  /** Absent when the text is kept in memory: it is small, or no file could be written. */
  path?: string
  bytes?: Buffer
}

/** The full texts of results that were cut, and of a script's, in private temporary files. The oldest go first. */
export class SavedOutputs {
  /** Those of every session, oldest first: the limit is on the process, however many clients it has. */
  static readonly #all = new Map<SavedOutput, SavedOutputs>()
  static #total = 0
  readonly #saved = new Map<string, SavedOutput>()
  #folder?: TemporaryFolder

  save(bytes: Buffer, { id = randomBytes(4).toString('hex'), needsFile = true } = {}): SavedOutput {
    SavedOutputs.#total += bytes.length
    for (const [old, owner] of SavedOutputs.#all) {
      if (SavedOutputs.#total <= MAX_TOTAL_BYTES && SavedOutputs.#all.size < MAX_COUNT) break
      owner.#remove(old)
    }
    const path = needsFile || bytes.length > MAX_UNWRITTEN_BYTES ? this.#write(`${id}.txt`, bytes) : undefined
    const output = { id, size: bytes.length, path, bytes: path ? undefined : bytes }
    this.#saved.set(id, output)
    SavedOutputs.#all.set(output, this)
    return output
  }

  /** Up to `length` bytes from `start`. Undefined once the text is gone, as after a sweep of the temporary folder. */
  read(id: string, start: number, length: number): { output: SavedOutput; bytes: Buffer } | undefined {
    const output = this.#saved.get(id)
    if (!output) return undefined
    const end = Math.min(output.size, start + length)
    const bytes = output.path ? readPart(output.path, start, end) : output.bytes?.subarray(start, end)
    return bytes && { output, bytes }
  }

  clear(): void {
    for (const output of this.#saved.values()) this.#remove(output)
    this.#folder?.remove()
    this.#folder = undefined
  }

  #write(name: string, bytes: Buffer): string | undefined {
    try {
      this.#folder ??= makeTemporaryFolder()
      const path = join(this.#folder.path, name)
      writeWhole(path, bytes, { isDisposable: true })
      return path
    } catch {
      // A full disk must not lose a result that has already been paid for.
      return undefined
    }
  }

  #remove(output: SavedOutput): void {
    this.#saved.delete(output.id)
    SavedOutputs.#all.delete(output)
    SavedOutputs.#total -= output.size
    if (output.path) removeIfMine(output.path)
  }
}

function readPart(path: string, start: number, end: number): Buffer | undefined {
  if (!existsSync(path)) return undefined
  const bytes = Buffer.allocUnsafe(Math.max(0, end - start))
  const file = openSync(path, 'r')
  try {
    return bytes.subarray(0, readSync(file, bytes, { position: start }))
  } finally {
    closeSync(file)
  }
}
