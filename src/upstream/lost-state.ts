// Any call may leave state behind, and a reset takes it away. No call that may be destructive runs until its caller
// has shown that it knows: by repeating a call that was held back, or by passing the reset's token.
import { sha256 } from '../catalog/hash.ts'
import type { Tool } from '../protocol/mcp.ts'
import { inKeyOrder, isTooDeep } from '../support/json.ts'
import type { Life } from './run.ts'

/** A caller that never repeats one of them must not fill our memory. */
const MAX_HELD = 1000

export interface Reset {
  token: string
  isTold: boolean
  /** A hash of each call that was held back, with how many calls had arrived when its caller was told. */
  held: Map<string, number>
}

/** What one caller knows about the state that it left in one server. */
export class CallerState {
  /** How many of its calls have arrived. */
  arrivals = 0
  readonly #batches = new WeakMap<object, number>()
  /** The calls that were refused for arguments that their tool does not declare, and the names that proved meant. */
  readonly undeclared = { held: new Map<string, number>(), meant: new Set<string>() }
  #life?: Life
  #uses = 0
  #reset?: Reset

  /** Numbers a call. All of one batch count as having arrived with its first. */
  arrive(batch?: object): number {
    const arrival = (batch && this.#batches.get(batch)) ?? ++this.arrivals
    if (batch) this.#batches.set(batch, arrival)
    return arrival
  }

  /** The reset that the caller has yet to show that it knows of. */
  pendingReset(): Reset | undefined {
    if (this.#life?.stateLost) {
      this.#life = undefined
      this.#reset = { token: Math.random().toString(36).slice(2, 8), isTold: false, held: new Map() }
    }
    return this.#reset
  }

  /** Returns the function that takes it back, for a call that turns out not to have run. */
  noteUse(life: Life): () => void {
    this.pendingReset()
    this.#uses = life === this.#life ? this.#uses + 1 : 1
    this.#life = life
    return () => {
      if (life === this.#life && --this.#uses === 0) this.#life = undefined
    }
  }

  /**
   * Tells whether this very call was held back before it arrived, and notes it if not. A twin that was sent beside
   * the held call shows nothing of what the caller has read.
   */
  isRepeat({ held }: Pick<Reset, 'held'>, tool: string, args: unknown, arrival: number): boolean {
    const call = sha256(JSON.stringify([tool, isTooDeep(args) ? null : (args ?? {})], inKeyOrder))
    if (arrival > (held.get(call) ?? arrival)) return true
    if (held.size >= MAX_HELD) held.clear()
    queueMicrotask(() => held.set(call, held.get(call) ?? this.arrivals))
    return false
  }

  /** The caller knows of every reset so far. State that it left in a run that still lives stays on record. */
  acknowledge(): void {
    this.pendingReset()
    this.#reset = undefined
  }
}

/** The state of each caller of each server. It outlasts the servers' entries, and keeps no caller in memory. */
export class StateLedger {
  readonly #servers = new Map<string, WeakMap<object, CallerState>>()

  of(server: string, caller: object): CallerState {
    const states = this.#servers.get(server) ?? new WeakMap<object, CallerState>()
    const state = states.get(caller) ?? new CallerState()
    this.#servers.set(server, states.set(caller, state))
    return state
  }

  /** The server was restarted on request, for all callers. */
  forget(server: string): void {
    this.#servers.delete(server)
  }
}

/** MCP's defaults: a tool is not read-only, and is destructive, unless it says otherwise. */
export function mayBeDestructive({ annotations }: Tool): boolean {
  return annotations?.readOnlyHint !== true && annotations?.destructiveHint !== false
}

/** `token` is for a caller that can pass it. */
export function resetNotice(server: string, token?: string): string {
  const advice = token ? ` Add "afterReset":"${token}" to your next call that changes something.` : ''
  return `[Server "${server}" was restarted since you last used it, so any state that it held was reset.${advice}]`
}

export function heldBack(server: string, token?: string): string {
  return (
    `Not run: server "${server}" has stopped since you last used it, so its state was reset ` +
    '(connections, open pages, selections), and this tool may be destructive. ' +
    (token
      ? `The same call will now run, and so will any with "afterReset":"${token}". Restore the state that it relies on first.`
      : 'The same call will now run. To restore the state that it relies on first, send that call, and again if it is held too.')
  )
}
