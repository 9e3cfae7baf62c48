import type { Readable } from 'node:stream'

export const MAX_MESSAGE_MIB = 128
const MAX_MESSAGE_BYTES = MAX_MESSAGE_MIB * 2 ** 20
const KEPT_END_BYTES = 512
const NEWLINE = 10
const PAUSE_MS = 100

export interface LineHandlers {
  /** One line, with its line ending. `mayBeCut` marks a last line to which we added that. */
  line(bytes: Buffer, mayBeCut: boolean): void
  /** Whether a line that has paused with no line ending needs none. */
  isWhole?(text: string): boolean
  /** A line has passed the size limit, and may never end. */
  overflow?(): void
  /** Such a line has ended. Only its two ends were kept. */
  dropped?(head: Buffer, tail: Buffer): void
}

/** Splits a stream into lines. Each byte is copied at most once, however long its line. */
export function readLines(stream: Readable, handlers: LineHandlers): void {
  let parts: Buffer[] = []
  let size = 0
  const take = (piece: Buffer, endsLine: boolean, mayBeCut = false): void => {
    const wasWithinLimit = size <= MAX_MESSAGE_BYTES
    size += piece.length
    if (size <= MAX_MESSAGE_BYTES) parts.push(piece)
    else {
      const head = wasWithinLimit ? Buffer.concat([...parts, piece], KEPT_END_BYTES) : (parts[0] as Buffer)
      parts = [head, Buffer.concat([parts.at(-1) ?? piece, piece]).subarray(-KEPT_END_BYTES)]
      if (wasWithinLimit) handlers.overflow?.()
    }
    if (!endsLine) return
    const whole = parts
    const isTooLong = size > MAX_MESSAGE_BYTES
    parts = []
    size = 0
    if (isTooLong) handlers.dropped?.(whole[0] as Buffer, whole[1] as Buffer)
    else handlers.line(whole.length === 1 ? piece : Buffer.concat(whole), mayBeCut)
  }
  let pause: NodeJS.Timeout | undefined
  const endIfWhole = (): void => {
    const mayBeWhole = size <= MAX_MESSAGE_BYTES && parts.at(-1)?.subarray(-8).includes('}')
    if (mayBeWhole && handlers.isWhole?.(Buffer.concat(parts).toString())) take(Buffer.of(NEWLINE), true)
  }
  stream.on('data', (chunk: Buffer) => {
    let start = 0
    clearTimeout(pause)
    if (handlers.isWhole && chunk.at(-1) !== NEWLINE) pause = setTimeout(endIfWhole, PAUSE_MS).unref()
    while (start < chunk.length) {
      const end = chunk.indexOf(NEWLINE, start) + 1
      take(chunk.subarray(start, end || chunk.length), end > 0)
      start = end || chunk.length
    }
  })
  stream.on('end', () => {
    if (size > 0) take(Buffer.of(NEWLINE), true, true)
  })
}
