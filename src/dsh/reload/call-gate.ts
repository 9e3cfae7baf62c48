import { setImmediate as nextTurn } from 'node:timers/promises'
import pLimit from 'p-limit'
import { textBlock } from '../../protocol/mcp.ts'
import { formatDuration, oneLine } from '../../support/text.ts'
import { finishesWithin, MAX_TIMER_MS, sleep } from '../../support/time.ts'
import type { Entry, Root } from '../compat/cordis.ts'
import type { Execution } from '../compat/host.ts'
import { renewResultHooks } from '../compat/registry.ts'
import { perHost } from '../live-gateway.ts'
import { type Call, Calls } from './calls.ts'
import { ROW_ID, TOOL_NAME } from './definition.ts'

const BEFORE = 'tools/pre-execute'
const AFTER = 'tools/post-execute'
const POLL_MS = 2

type Next = () => Promise<unknown>

export interface HoldOptions {
  covers(toolName: string): boolean
  /** The reload that runs plugin code, which may call tools itself, and whether a guard or hook goes away. */
  swap?: { reload: Call; removesRules: boolean }
  timeoutMs: number
  signal: AbortSignal
}

interface Hold extends HoldOptions {
  drained: boolean
  over: Promise<void>
}

/** Makes tool calls wait while something restarts. A host has one, which outlives a reload of our own row. */
export class CallGate {
  readonly calls = new Calls()
  /** Runs one piece of reloading at a time. */
  readonly inTurn = pLimit(1)
  /** Each tells why no call may run, for as long as that is so. */
  readonly objections = new Map<Entry, () => string | undefined>()
  #hold?: Hold
  #users = 0
  #listeners: (() => void)[] = []

  static of(root: Root): CallGate {
    const gates = perHost<CallGate>('call-gate')
    const gate = gates.get(root) ?? new CallGate(root)
    gates.set(root, gate)
    return gate
  }

  private constructor(private readonly root: Root) {}

  /** Watches calls until the returned function is called. */
  retain(): () => void {
    if (this.#users++ === 0) this.#listen()
    return () => {
      if (--this.#users > 0) return
      this.#listen()
      this.calls.close()
    }
  }

  /** Lets the covered calls in flight finish, then runs `work`. Those that arrive meanwhile wait for its end. */
  async during<Result>(options: HoldOptions, work: () => Promise<Result>): Promise<Result> {
    let reopen = (): void => {}
    const over = new Promise<void>((resolve) => {
      reopen = resolve
    })
    const hold = { ...options, drained: false, over }
    this.#hold = hold
    this.#listen()
    try {
      await this.#drain(hold)
      return await work()
    } finally {
      this.#hold = undefined
      reopen()
    }
  }

  async #drain(hold: Hold): Promise<void> {
    const deadline = performance.now() + hold.timeoutMs
    for (await nextTurn(); ; await sleep(POLL_MS)) {
      hold.signal.throwIfAborted()
      const running = this.#awaited(hold)
      hold.drained = running.length === 0
      if (hold.drained) return
      if (performance.now() < deadline) continue
      const names = oneLine([...new Set(running.map(({ name }) => name))].join(', '), 300)
      throw new Error(
        `calls of ${names} were still running after ${formatDuration(hold.timeoutMs)}, so nothing was reloaded. ` +
          `Try again when they end, or raise timeoutMs on row ${ROW_ID}.`,
      )
    }
  }

  #awaited({ covers }: Hold): Call[] {
    return this.calls.awaitable().filter(({ name }) => covers(name))
  }

  /** Puts our listeners first, since one ahead of ours could let a call pass unseen. */
  #listen(): void {
    for (const remove of this.#listeners.splice(0)) remove()
    if (this.#users === 0) return
    const { root } = this
    const gate = this
    const first = { prepend: true }
    // A listener's `this` is the scope that selects an agent's own listeners.
    function before(this: unknown, execution: Execution, next: Next): Promise<unknown> {
      return gate.#before(this, execution, next)
    }
    function after(this: unknown, execution: Execution, result: unknown, next: Next): Promise<unknown> {
      return gate.#after(this, execution, result, next)
    }
    this.#listeners = [
      root.on(BEFORE, before, first),
      root.on('tools/execute', (execution: Execution, next: Next) => this.#around(execution, next), first),
      root.on(AFTER, after, first),
      root.on('tools/result', (execution: Execution) => this.calls.end(execution)),
      root.on('internal/listener', (name: string, _listener: unknown, options?: { prepend?: boolean }) => {
        if (name === BEFORE && options?.prepend) queueMicrotask(() => this.#listen())
      }),
    ]
  }

  async #before(scope: unknown, execution: Execution, next: Next): Promise<unknown> {
    const call = this.calls.track(execution)
    const hold = this.#hold
    if (hold && this.#holds(hold, call) && !this.#isNeededToDrain(call, hold)) {
      const { tools } = this.root
      const onArrival = tools.get(execution.name, execution.agent)
      // An apply that awaits its own call must get an answer before its time is up.
      const patience = this.#isFromSwap(call, hold) ? hold.timeoutMs / 2 : MAX_TIMER_MS
      if (!(await finishesWithin(hold.over, patience, execution.signal)))
        return { kind: 'deny', reason: 'Not run: a guard or hook is being reloaded.' }
      // DSH took the tool's result hooks, and the hooks behind `next`, when the call arrived. Both may be stale.
      const tool = tools.get(execution.name, execution.agent)
      if (!renewResultHooks(this.root, execution, tool) && tool !== onArrival)
        return { kind: 'deny', reason: 'Not run: the tool was reloaded meanwhile. Call it again.' }
      return this.root.waterfall(scope, BEFORE, execution, async () => ({ kind: 'allow' }))
    }
    const reason = this.#objection(execution)
    if (reason) return { kind: 'deny', reason: `Not run: ${reason}` }
    call.busy = true
    return next()
  }

  async #around(execution: Execution, next: Next): Promise<unknown> {
    const call = this.calls.track(execution)
    try {
      return await this.calls.runBody(execution, next)
    } finally {
      call.busy = false
    }
  }

  async #after(scope: unknown, execution: Execution, result: unknown, next: Next): Promise<unknown> {
    const hold = this.#hold
    const call = this.calls.track(execution)
    if (hold?.drained && this.#holds(hold, call)) {
      // It was denied, and the swap is waiting for that answer.
      if (this.#isFromSwap(call, hold)) return next()
      await hold.over
      const reason = this.#objection(execution)
      if (reason)
        return { kind: 'block', feedback: [textBlock(`The call ran, and its result is withheld: ${reason}`)] }
      return this.root.waterfall(scope, AFTER, execution, result, async () => ({ kind: 'accept' }))
    }
    call.busy = true
    return next()
  }

  /** A plugin may call tools while it is applied, as it can at boot, unless a rule is absent. */
  #holds(hold: Hold, call: Call): boolean {
    return hold.covers(call.name) && (hold.swap?.removesRules || !this.#isFromSwap(call, hold))
  }

  #isFromSwap(call: Call, { swap }: Hold): boolean {
    return swap !== undefined && this.calls.callersOf(call).includes(swap.reload)
  }

  #isNeededToDrain(call: Call, hold: Hold): boolean {
    const awaited = hold.drained ? [] : this.#awaited(hold)
    return this.calls.callersOf(call).some((caller) => awaited.includes(caller))
  }

  #objection({ name }: Execution): string | undefined {
    if (name === TOOL_NAME) return undefined
    for (const [key, objection] of this.objections) {
      const reason = objection()
      if (reason) return reason
      this.objections.delete(key)
    }
    return undefined
  }
}
