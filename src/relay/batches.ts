import { type Envelope, type Id, readEnvelopes } from '../wire/envelope.ts'

interface Batch {
  open: Set<Id>
  answers: string[]
}

/** Revision 2025-03-26 lets a client send an array of requests, and expect one array of answers. */
export class Batches {
  readonly #open = new Set<Batch>()

  constructor(private readonly deliver: (line: Buffer) => void) {}

  begin(messages: readonly Envelope[]): void {
    const ids = messages.flatMap(({ id, method }) => (method === undefined || id === undefined ? [] : [id]))
    if (ids.length > 0) this.#open.add({ open: new Set(ids), answers: [] })
  }

  /** Sends a line to the client, unless it is an answer that must wait for the rest of its batch. */
  send(line: Buffer): void {
    const [message] = this.#open.size > 0 ? readEnvelopes(line).envelopes : []
    if (message?.id === undefined || message.method !== undefined || !this.close(message.id, line))
      this.deliver(line)
  }

  /** Ends a request, with its answer unless it was cancelled. Tells whether it was part of a batch. */
  close(id: Id, answer?: Buffer): boolean {
    const batch = [...this.#open].find(({ open }) => open.delete(id))
    if (!batch) return false
    if (answer) batch.answers.push(answer.toString().trim())
    if (batch.open.size === 0) {
      this.#open.delete(batch)
      if (batch.answers.length > 0) this.deliver(Buffer.from(`[${batch.answers.join(',')}]\n`))
    }
    return true
  }
}
