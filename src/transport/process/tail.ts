import { stripVTControlCharacters } from 'node:util'
import type { Secrets } from '../../support/secrets.ts'
import { oneLine } from '../../support/text.ts'

const KEPT_BYTES = 128 * 1024
const SHOWN_LINES = 8
const SHOWN_CHARACTERS = 2000
/** Stack frames would push the message that matters out of view. */
const NOISE = /^\s+at .*[\d)]( \{)?$|^Node\.js v\d|^\s*$/

/** The end of a stream of output, for an error message. */
export class Tail {
  #chunks: Buffer[] = []
  #size = 0

  add(chunk: Buffer): void {
    this.#chunks.push(chunk)
    this.#size += chunk.length
    if (this.#size < 2 * KEPT_BYTES) return
    this.#chunks = [Buffer.concat(this.#chunks).subarray(-KEPT_BYTES)]
    this.#size = KEPT_BYTES
  }

  /** The last lines. Masking comes before cutting, so no part of a secret is left. */
  show(secrets: Secrets): string {
    const text = secrets.mask(stripVTControlCharacters(Buffer.concat(this.#chunks).toString()))
    const lines = text.split(/[\r\n]/).filter((line) => !NOISE.test(line))
    return lines
      .slice(-SHOWN_LINES)
      .map((line) => oneLine(line))
      .join('\n')
      .slice(-SHOWN_CHARACTERS)
  }
}
