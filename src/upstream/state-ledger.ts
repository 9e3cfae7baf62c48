import type { Tool } from '../wire/mcp.ts'
import type { Life } from './run.ts'

interface Use {
  life?: Life
  /** A reset that no call has been held back for yet. */
  reset?: 'untold' | 'told'
  /** The calls that were just held back, and when the last one was. */
  held?: { calls: Set<string>; at: number }
}

/** No model answers this fast, so a call that follows a hold sooner was written before the model could read it. */
const SAME_BATCH_MS = 250

export type Verdict = 'run' | 'run with notice' | 'hold back'

/** Remembers which run of each server a caller used, so that state is never lost without its being told. */
export class StateLedger {
  readonly #uses = new Map<string, WeakMap<object, Use>>()

  /** False when any call would simply run, so that its tool need not be looked up. */
  mayIntervene(server: string, caller: object): boolean {
    const use = this.#uses.get(server)?.get(caller)
    return Boolean(use?.life?.stateLost || use?.reset || use?.held)
  }

  /** Decides about a call that is about to run. Each reset gives one notice at most, and holds back one batch. */
  judge(server: string, caller: object, tool: Tool, args: object): Verdict {
    const use = this.#uses.get(server)?.get(caller)
    if (!use) return 'run'
    if (use.life?.stateLost) Object.assign(use, { life: undefined, reset: 'untold' })
    if (use.held && performance.now() - use.held.at > SAME_BATCH_MS) use.held = undefined
    if ((use.reset || use.held) && mayBeDestructive(tool)) {
      const call = JSON.stringify([tool.name, args])
      const isRepeat = !use.reset && use.held?.calls.has(call)
      use.held = isRepeat ? undefined : { calls: new Set(use.held?.calls).add(call), at: performance.now() }
      use.reset = undefined
      return isRepeat ? 'run' : 'hold back'
    }
    if (!use.reset) return 'run'
    const verdict = use.reset === 'untold' ? 'run with notice' : 'run'
    use.reset = 'told'
    return verdict
  }

  /** Tells whether the caller had used this run before. */
  noteUse(server: string, caller: object, life: Life): boolean {
    const uses = this.#uses.get(server) ?? new WeakMap<object, Use>()
    const before = uses.get(caller)
    this.#uses.set(server, uses.set(caller, { ...before, life }))
    return before?.life === life
  }

  /** The caller knows of a reset. State that it left in a run that still lives stays on record. */
  acknowledge(server: string, caller: object): void {
    const use = this.#uses.get(server)?.get(caller)
    if (use)
      Object.assign(use, {
        reset: undefined,
        held: undefined,
        life: use.life?.stateLost ? undefined : use.life,
      })
  }

  /** The server was restarted on purpose, for all callers. */
  forget(server: string): void {
    this.#uses.delete(server)
  }
}

export function resetNotice(server: string): string {
  return `[Server "${server}" was restarted since you last used it, so any state that it held was reset.]`
}

export function heldBack(server: string): string {
  return (
    `Not run: server "${server}" has stopped since you last used it, so its state was reset ` +
    '(connections, open pages, selections), and this tool may be destructive. ' +
    'Restore any state that the call relies on. The same call will now run.'
  )
}

/** MCP's defaults: a tool is not read-only, and is destructive, unless it says otherwise. */
function mayBeDestructive({ annotations }: Tool): boolean {
  return annotations?.readOnlyHint !== true && annotations?.destructiveHint !== false
}
