// Makes a script's calls, each as it would be made alone, and keeps their results.
import pLimit from 'p-limit'
import { stringifyExact, tryParseExact } from '../../protocol/digits.ts'
import { progressInWords, type ToolResult, textOf } from '../../protocol/mcp.ts'
import { messageOf } from '../../support/errors.ts'
import { call } from '../actions/call.ts'
import { type Caller, failure, isHeld, isNotice, type RunCall } from '../answer.ts'
import type { Context } from '../context.ts'
import type { OutputGuard } from '../output-guard.ts'
import { toObject } from '../request-fields.ts'
import { textsOf } from '../result-text.ts'
import { LIMITS } from './limits.ts'
import type { Reply } from './messages.ts'

export interface CallRecord {
  name: string
  /** As JSON. */
  args: string
  /** The id of its saved result. */
  id?: string
  error?: string
}

const PROGRESS_MS = 1000

export class ScriptCalls {
  /** Those that were sent to their server, in that order. */
  readonly records: CallRecord[] = []
  /** Our own words beside their results. They are for the model, and not for the script. */
  readonly notices = new Set<string>()
  /** The errors of those that never got that far. */
  readonly refusals: string[] = []
  readonly #stop = new AbortController()
  readonly #limit = pLimit(LIMITS.callsAtOnce)
  readonly #running = new Set<Promise<Reply>>()
  #steps = 0
  #reportedAt = performance.now()

  constructor(
    private readonly context: Context,
    private readonly caller: Caller,
    private readonly guard: OutputGuard,
    private readonly afterReset?: string,
  ) {}

  /** Aborts when the script must end, with the error as its reason. */
  get signal(): AbortSignal {
    return this.#stop.signal
  }

  /** No further call starts. */
  stop(message: string, line?: number): void {
    this.#stop.abort({ message, line })
  }

  async settled(): Promise<void> {
    await Promise.all(this.#running)
  }

  make(name: string, args: string, line?: number): Promise<Reply> {
    const making = this.#limit(() => (this.signal.aborted ? {} : this.#make(name, args, line)))
    this.#running.add(making)
    return making.finally(() => this.#running.delete(making))
  }

  async #make(name: string, args: string, line?: number): Promise<Reply> {
    const record: CallRecord = { name, args: args.slice(0, 1000) }
    const { caller, context, afterReset } = this
    const watched =
      (run: RunCall): RunCall =>
      async (given, signal) => {
        if (this.signal.aborted) return failure('The script had ended, so this call did not run.')
        const result = await run(given, signal)
        if (isHeld(result)) this.stop(textOf(result.content), line)
        for (const block of result.content.filter(isNotice)) this.notices.add(textOf([block]))
        return { ...result, content: result.content.filter((block) => !isNotice(block)) }
      }
    const inner: Caller = {
      ...caller,
      batch: this,
      onSent: () => void (this.records.includes(record) || this.records.push(record)),
      onProgress: caller.onProgress && ((step) => this.#report(`${name}: ${progressInWords(step)}`)),
      authorize: (resolved, run) =>
        caller.authorize?.({ ...resolved, isInScript: true }, watched(run)) ??
        watched(run)(resolved.args, caller.signal),
    }
    let result: ToolResult
    try {
      const request = { tool: name, args: toObject(tryParseExact(args), 'The arguments'), afterReset }
      result = (await call(context, request, inner)).result
    } catch (error) {
      result = failure(messageOf(error))
    }
    if (performance.now() - this.#reportedAt > PROGRESS_MS) this.#report(`${this.records.length} calls made`)
    if (result.isError) {
      record.error =
        textsOf(result.content) || stringifyExact(result.structuredContent ?? 'It gave no cause.')
      if (!this.records.includes(record)) this.refusals.push(`${name}: ${record.error}`)
      return { error: `${name}: ${record.error}` }
    }
    const { id, ...kept } = this.guard.keep(result)
    record.id = id
    return { result: kept }
  }

  /** Several calls report under one token, whose figure must rise. */
  #report(message: string): void {
    this.#reportedAt = performance.now()
    this.caller.onProgress?.({ progress: ++this.#steps, message })
  }
}
