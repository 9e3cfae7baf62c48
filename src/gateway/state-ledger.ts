import type { Life } from '../upstream/run.ts'
import type { Tool } from '../wire/mcp.ts'

interface Use {
  life?: Life
  /** A reset that no call has been held back for yet. */
  reset?: 'untold' | 'told'
}

export type Verdict = 'run' | 'run with notice' | 'hold back'

/** Remembers which run of each server a caller used, so that state is never lost without its being told. */
export class StateLedger {
  readonly #uses = new Map<string, WeakMap<object, Use>>()

  /** Decides about a call that is about to run. Each reset gives one notice at most, and one hold. */
  judge(server: string, caller: object, tool: Tool): Verdict {
    const use = this.#uses.get(server)?.get(caller)
    if (!use) return 'run'
    if (use.life?.stateLost) Object.assign(use, { life: undefined, reset: 'untold' })
    if (!use.reset) return 'run'
    if (mayBeDestructive(tool)) {
      use.reset = undefined
      return 'hold back'
    }
    const verdict = use.reset === 'untold' ? 'run with notice' : 'run'
    use.reset = 'told'
    return verdict
  }

  noteUse(server: string, caller: object, life: Life): void {
    const uses = this.#uses.get(server) ?? new WeakMap<object, Use>()
    this.#uses.set(server, uses.set(caller, { ...uses.get(caller), life }))
  }

  /** The caller knows of a reset. State that it left in a run that still lives stays on record. */
  acknowledge(server: string, caller: object): void {
    const use = this.#uses.get(server)?.get(caller)
    if (use) Object.assign(use, { reset: undefined, life: use.life?.stateLost ? undefined : use.life })
  }

  /** The server was restarted on purpose, for all callers. */
  forget(server: string): void {
    this.#uses.delete(server)
  }
}

/** MCP's defaults: a tool is not read-only, and is destructive, unless it says otherwise. */
function mayBeDestructive({ annotations }: Tool): boolean {
  return annotations?.readOnlyHint !== true && annotations?.destructiveHint !== false
}
