import { isObject } from '../support/json.ts'
import type { Send } from './conversation.ts'
import { tryParseExact } from './digits.ts'
import { type Id, linesOfBatch, paramsOf, readEnvelopes, toLine } from './envelope.ts'
import { INVALID_REQUEST, PARSE_ERROR } from './error-codes.ts'

interface Batch {
  open: Set<Id>
  answers: Buffer[]
}

/**
 * Stands between a client's lines and something that takes one message at a time. Revision 2025-03-26 lets a
 * client send an array of requests, and expect one array of answers.
 */
export class Batches {
  readonly #batchOf = new Map<Id | undefined, Batch>()

  /** `take` tells whether its line was a message. */
  constructor(
    private readonly take: (line: Buffer) => boolean,
    private readonly deliver: Send,
  ) {}

  receive(line: Buffer): void {
    const lines = linesOfBatch(line)
    if (!lines?.length) {
      if (lines || (!this.#take(line) && line.toString().trim())) this.deliver(refusalOf(line))
      return
    }
    // It cannot end before all of it has been taken.
    const batch: Batch = { open: new Set([null]), answers: [] }
    for (const item of lines) {
      const { envelopes, isBatch } = readEnvelopes(item)
      const [{ id, method } = {}] = isBatch ? [] : envelopes
      if (method !== undefined && id != null && !this.#batchOf.has(id)) {
        batch.open.add(id)
        this.#batchOf.set(id, batch)
      }
      if (isBatch || !this.#take(item)) batch.answers.push(refusalOf(item))
    }
    this.#close(batch, null)
  }

  /** Sends a line to the client, unless it is an answer that must wait for the rest of its batch. */
  readonly send = (line: Buffer): void => {
    const [message] = this.#batchOf.size > 0 ? readEnvelopes(line).envelopes : []
    const batch = message?.method === undefined && this.#batchOf.get(message?.id)
    if (!batch) return void this.deliver(line)
    batch.answers.push(line)
    this.#close(batch, message?.id as Id)
  }

  #take(line: Buffer): boolean {
    const [message] = this.#batchOf.size > 0 ? readEnvelopes(line).envelopes : []
    const cancelled =
      message?.method === 'notifications/cancelled' ? (paramsOf(message).requestId as Id) : null
    const batch = this.#batchOf.get(cancelled)
    if (batch) this.#close(batch, cancelled)
    return this.take(line)
  }

  #close(batch: Batch, id: Id): void {
    this.#batchOf.delete(id)
    batch.open.delete(id)
    if (batch.open.size === 0 && batch.answers.length > 0) this.deliver(joinAnswers(batch.answers))
  }
}

export function joinAnswers(answers: readonly Buffer[]): Buffer {
  return Buffer.from(`[${answers.map((line) => line.toString().trim())}]\n`)
}

/** A request that shows its id is refused under it, since its client would otherwise wait for ever. */
function refusalOf(line: Buffer): Buffer {
  const value = tryParseExact(line.toString().trim())
  const id = isObject(value) && 'method' in value && typeof value.id !== 'object' ? value.id : undefined
  const code = value === undefined ? PARSE_ERROR : INVALID_REQUEST
  const message = 'lazy-mcp: each line must be one JSON-RPC 2.0 message, or an array of them.'
  return toLine({ id: id ?? null, error: { code, message } })
}
