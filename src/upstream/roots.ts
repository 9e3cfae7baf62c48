import type { JsonObject } from '../support/json.ts'
import { finishesWithin, sleep } from '../support/time.ts'
import type { CallOptions } from './caller.ts'

/** How long a server gets to ask again after a change, and a client to answer. */
const ASK_MS = 500
const ANSWER_MS = 10_000
/** Nothing tells when a server has applied its roots. The filesystem server checks each folder first. */
const APPLY_MS = 50

/** A legacy server asks for roots once and keeps them. This has it ask again when a caller's are others. */
export class Roots {
  /** Whose roots the server holds: null for nobody's, and undefined until it has asked. */
  #owner?: unknown
  #last: JsonObject = { roots: [] }
  #applying?: Promise<unknown>
  #onAsked?: () => void
  /** A server that has ignored one change is not waited for again. */
  #followsChanges = true

  /** One of the callers, if they all have the same roots. */
  ownerAmong(callers: CallOptions[]): CallOptions | undefined {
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
      .catch(() => 'the server gets the error')
      .then(() => {
        if (this.#applying === applying) this.#applying = undefined
      })
    this.#applying = applying
    this.#onAsked?.()
    this.#last = await asking
    return this.#last
  }

  /** Waits until the server has the caller's roots. `announce` is absent while another conversation needs its own. */
  async settle(caller: CallOptions, announce?: () => void): Promise<void> {
    if (this.#owner === undefined) {
      // It may yet ask, just after this call.
      if (caller.respondent?.roots) this.#last = { roots: caller.respondent.roots }
    } else if (announce && this.#owner !== ownerOf(caller)) {
      this.#owner = ownerOf(caller)
      const asked = new Promise<void>((resolve) => {
        this.#onAsked = resolve
      })
      announce()
      this.#followsChanges &&= await finishesWithin(asked, ASK_MS)
    }
    await this.#applying
  }
}

function ownerOf({ respondent, identity }: CallOptions): unknown {
  if (!respondent?.abilities.includes('roots')) return null
  return respondent.roots ? JSON.stringify(respondent.roots) : identity
}
