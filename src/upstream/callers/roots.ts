import { NoAnswer } from '../../protocol/failures.ts'
import type { JsonObject } from '../../support/json.ts'
import { finishesWithin, sleep } from '../../support/time.ts'
import type { CallOptions } from './caller.ts'

/** How long a server gets to ask again after a change, and a client to answer. */
const ASK_MS = 500
const ANSWER_MS = 10_000
/** Nothing tells when a server has applied its roots. The filesystem server checks each folder first. */
const APPLY_MS = 50

/** A request of a caller that has roots. */
interface Turn {
  caller: CallOptions
  owner: unknown
  hasBegun: boolean
  ended: Promise<void>
}

/**
 * A legacy server asks for roots once and keeps them. This has it ask again when a caller's are others, and
 * makes callers with different roots take turns, so that no call runs in another's workspace.
 */
export class Roots {
  /** Whose roots the server holds: null for nobody's, and undefined until it has asked. */
  #owner?: unknown
  #last: JsonObject = { roots: [] }
  readonly #turns = new Set<Turn>()
  #changing?: Promise<void>
  #applying?: Promise<unknown>
  #onAsked?: () => void
  /** A server that has ignored one change is not waited for again. */
  #followsChanges = true

  /** One of those whose turn it is, or else of `present`, if they all have the same roots. */
  ownerAmong(present: CallOptions[]): CallOptions | undefined {
    const served = [...this.#turns].flatMap(({ caller, hasBegun }) => (hasBegun ? caller : []))
    const callers = served.length > 0 ? served : present
    return new Set(callers.map(ownerOf)).size === 1 ? callers.at(-1) : undefined
  }

  /** With nobody to ask, the server keeps what it has. */
  async answer(caller: CallOptions | undefined, ask: () => Promise<JsonObject>): Promise<JsonObject> {
    this.#owner = caller ? ownerOf(caller) : (this.#owner ?? null)
    if (!caller) return this.#last
    this.#followsChanges = true
    const asking = this.#owner === null ? Promise.resolve({ roots: [] }) : ask()
    const applying = finishesWithin(asking, ANSWER_MS)
      .then(() => sleep(APPLY_MS))
      .catch(() => {
        // The server gets the error.
      })
      .then(() => {
        if (this.#applying === applying) this.#applying = undefined
      })
    this.#applying = applying
    this.#onAsked?.()
    this.#last = await asking
    return this.#last
  }

  /** Runs a request once the server has the caller's roots, waiting at most `waitMs` for its turn. */
  async within<Result>(
    caller: CallOptions,
    waitMs: number,
    announce: () => void,
    request: () => Promise<Result>,
  ): Promise<Result> {
    const owner = ownerOf(caller)
    let end!: () => void
    const ended = new Promise<void>((resolve) => {
      end = resolve
    })
    const turn = { caller, owner, hasBegun: false, ended }
    const ahead = this.#owner === undefined ? [] : [...this.#turns].filter((other) => other.owner !== owner)
    if (owner !== null) this.#turns.add(turn)
    try {
      const mustWait = owner !== null && ahead.length > 0
      if (
        mustWait &&
        !(await finishesWithin(Promise.all(ahead.map(({ ended }) => ended)), waitMs, caller.signal))
      )
        throw new NoAnswer('it is still busy with a call from another workspace (toolCallTimeoutMs)', false)
      turn.hasBegun = true
      // A caller with no roots takes none away from a call that is under way.
      if (owner !== null || ahead.length === 0) this.#change(caller, owner, announce)
      await this.#changing
      await this.#applying
      return await request()
    } finally {
      this.#turns.delete(turn)
      end()
    }
  }

  #change({ handlers }: CallOptions, owner: unknown, announce: () => void): void {
    if (this.#owner === undefined) {
      // It may yet ask, just after this call.
      if (handlers?.roots) this.#last = { roots: handlers.roots }
    } else if (this.#owner !== owner) {
      this.#owner = owner
      const asked = new Promise<void>((resolve) => {
        this.#onAsked = resolve
      })
      announce()
      if (!this.#followsChanges) return
      this.#changing = finishesWithin(asked, ASK_MS).then((wasAsked) => {
        this.#followsChanges = wasAsked
      })
    }
  }
}

function ownerOf({ handlers, identity }: CallOptions): unknown {
  if (!handlers?.capabilities.includes('roots')) return null
  return handlers.roots ? JSON.stringify(handlers.roots) : identity
}
