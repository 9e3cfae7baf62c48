import type { Send } from '../protocol/conversation.ts'
import type { Envelope, Id } from '../protocol/envelope.ts'
import { INTERNAL_ERROR } from '../protocol/error-codes.ts'
import { answerLine, errorOutcome, type Outcome } from '../protocol/outcome.ts'
import type { Cancel } from '../protocol/peer.ts'
import { messageOf } from '../support/errors.ts'
import type { Run } from '../upstream/run.ts'

/** A client's request, which gets one answer unless it is cancelled first. */
export class OpenRequest {
  readonly id: Id
  /** The run that works on it. */
  run?: Run
  onCancel?: Cancel
  isOver = false

  constructor(
    readonly message: Envelope,
    private readonly send: Send,
    private readonly onOver: () => void,
  ) {
    this.id = message.id as Id
  }

  answer(answer: Outcome | Buffer): void {
    if (this.#end())
      this.send(Buffer.isBuffer(answer) ? answer : answerLine(this.id, this.#explained(answer)))
  }

  /** Answers with why the server could not be woken. */
  fail(error: unknown): void {
    this.answer(errorOutcome(INTERNAL_ERROR, `lazy-mcp: nothing ran, since the server ${messageOf(error)}`))
  }

  cancel(notification?: Buffer): void {
    if (this.#end()) this.onCancel?.(notification)
  }

  #end(): boolean {
    if (this.isOver) return false
    this.isOver = true
    this.onOver()
    return true
  }

  #explained(outcome: Outcome): Outcome {
    const { run } = this
    if (!outcome.failure || run?.endedBy === undefined) return outcome
    const lead = run.readyAt === undefined ? 'lazy-mcp: the server could not start: ' : 'lazy-mcp: '
    return errorOutcome(
      INTERNAL_ERROR,
      JSON.parse(outcome.error).message.replace('lazy-mcp: ', lead) + run.lastOutput(),
    )
  }
}
