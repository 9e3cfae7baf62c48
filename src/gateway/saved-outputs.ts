import { randomBytes } from 'node:crypto'
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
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

  read(id: string): { output: SavedOutput; bytes: Buffer } | undefined {
    const output = this.#saved.get(id)
    return output && { output, bytes: output.bytes ?? readFileSync(output.path as string) }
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
