import { AsyncLocalStorage } from 'node:async_hooks'
import type { Execution } from '../compat/host.ts'

export interface Call {
  name: string
  signal: AbortSignal
  /** The token of the call that it was made from. */
  parent?: symbol
  /**
   * False while it waits for us, and between its body and its post-execute hooks. DSH finishes parallel calls
   * in order, so one may rest there behind a call that we hold.
   */
  busy: boolean
  /** A reload, which cannot wait for itself. */
  excused?: boolean
}

/** The tool calls in flight in one host. */
export class Calls {
  readonly #byToken = new Map<symbol | undefined, Call>()
  /** A subagent's calls have no `parent`, yet the call that delegated waits for them. */
  readonly #enclosing = new AsyncLocalStorage<symbol>()

  track({ token, name, signal, parent }: Execution): Call {
    const call = this.#byToken.get(token) ?? {
      name,
      signal,
      parent: parent ?? this.#enclosing.getStore(),
      busy: false,
    }
    this.#byToken.set(token, call)
    return call
  }

  runBody<Result>({ token }: Execution, body: () => Result): Result {
    return this.#enclosing.run(token, body)
  }

  end({ token }: Execution): void {
    this.#byToken.delete(token)
  }

  excuse(execution: Execution): void {
    this.track(execution).excused = true
  }

  /** The calls in flight that wait for this one. */
  callersOf(call: Call): Call[] {
    const parent = this.#byToken.get(call.parent)
    return parent ? [parent, ...this.callersOf(parent)] : []
  }

  /** The calls that can finish without a reload finishing first, and whose result is still wanted. */
  awaitable(): Call[] {
    const all = [...this.#byToken.values()]
    const reloads = all.filter(({ excused }) => excused)
    const stuck = new Set([...reloads, ...reloads.flatMap((call) => this.callersOf(call))])
    return all.filter((call) => call.busy && !call.signal.aborted && !stuck.has(call))
  }

  close(): void {
    this.#byToken.clear()
    this.#enclosing.disable()
  }
}
