import { randomBytes } from 'node:crypto'
import { closeSync, existsSync, mkdtempSync, openSync, readSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

const MAX_TOTAL_BYTES = 256 * 2 ** 20

export interface SavedOutput {
  id: string
  size: number
  /** Absent when no file could be written, and the text is kept in memory instead. */
  path?: string
  bytes?: Buffer
}

/** The full texts of results that were cut, in private temporary files. The oldest go first. */
export class SavedOutputs {
  readonly #saved = new Map<string, SavedOutput>()
  #folder?: string
  #total = 0

  save(bytes: Buffer): SavedOutput {
    const id = randomBytes(4).toString('hex')
    const path = this.#write(`${id}.txt`, bytes)
    const output = { id, size: bytes.length, path, bytes: path ? undefined : bytes }
    this.#total += output.size
    for (const old of this.#saved.values()) if (this.#total > MAX_TOTAL_BYTES) this.#remove(old)
    this.#saved.set(id, output)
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

  readonly clear = (): void => {
    process.off('exit', this.clear)
    this.#saved.clear()
    this.#total = 0
    if (this.#folder) rmSync(this.#folder, { recursive: true, force: true })
    this.#folder = undefined
  }

  #write(name: string, bytes: Buffer): string | undefined {
    try {
      if (!this.#folder) {
        this.#folder = mkdtempSync(join(tmpdir(), 'lazy-mcp-'))
        process.on('exit', this.clear)
      }
      const path = join(this.#folder, name)
      writeFileSync(path, bytes, { mode: 0o600 })
      return path
    } catch {
      // A full disk must not lose a result that has already been paid for.
      return undefined
    }
  }

  #remove({ id, size, path }: SavedOutput): void {
    this.#saved.delete(id)
    this.#total -= size
    if (path) rmSync(path, { force: true })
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
