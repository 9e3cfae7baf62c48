// The one way in which a request reaches a server, in every mode. It meets each step in order, and any may refuse it.
import { hasFilters, isAllowed } from '../catalog/patterns.ts'
import { NoAnswer, SessionExpired } from '../protocol/failures.ts'
import type { Tool } from '../protocol/mcp.ts'
import { type CallerState, mayBeDestructive } from './lost-state.ts'
import type { Run } from './run.ts'
import type { Upstream } from './upstream.ts'

/** Its parts are functions, since most calls meet no filter and no reset, and are spared the work. */
export interface Call {
  /** The name that filters know it by. A request without one meets no filter. */
  name?(): string | undefined
  /** For a call whose caller can be told of lost state. */
  caller?: { state: CallerState; tool(): Tool; args(): unknown; afterReset?: string; batch?: object }
}

export type Refusal = { reason: 'excluded' } | { reason: 'held'; token: string }

/** What the steps have to tell the caller beside the answer. */
export interface Notes {
  /** The token of a reset that it has not heard of. */
  reset?: string
}

export type CallResult<Answer> = { refusal: Refusal } | { refusal?: undefined; answer: Answer }

type Step = (upstream: Upstream, call: Call, notes: Notes, arrival: number) => Refusal | undefined

const STEPS: readonly Step[] = [filter, lostState]

/**
 * `send` gets the run, and calls `onSent` once the request is that run's. It is called a second time only after
 * a refusal for an expired session, the one case in which the server provably ran nothing.
 */
export async function call<Answer>(
  upstream: Upstream,
  request: Call,
  send: (notes: Notes, onSent: (run: Run) => void, isLastTry: boolean) => Promise<Answer>,
): Promise<CallResult<Answer>> {
  const notes: Notes = {}
  const arrival = request.caller?.state.arrive(request.caller.batch) ?? 0
  for (let isLastTry = false; ; isLastTry = true) {
    upstream.followSignIn()
    for (const step of STEPS) {
      const refusal = step(upstream, request, notes, arrival)
      if (refusal) return { refusal }
    }
    let undo: (() => void) | undefined
    try {
      const onSent = (run: Run): void => {
        undo = request.caller?.state.noteUse(run.life)
      }
      const answer = await send(notes, onSent, isLastTry)
      return { answer }
    } catch (error) {
      if (error instanceof NoAnswer && !error.mayHaveRun) undo?.()
      if (isLastTry || !(error instanceof SessionExpired)) throw error
    }
  }
}

function filter({ config }: Upstream, request: Call): Refusal | undefined {
  const name = hasFilters(config) ? request.name?.() : undefined
  return name !== undefined && !isAllowed(config, name) ? { reason: 'excluded' } : undefined
}

function lostState(
  { config }: Upstream,
  { caller }: Call,
  notes: Notes,
  arrival: number,
): Refusal | undefined {
  const reset = config.stateless ? undefined : caller?.state.pendingReset()
  if (!caller || !reset) return undefined
  const tool = caller.tool()
  const wasTold = reset.isTold
  reset.isTold = true
  if (caller.afterReset === reset.token) caller.state.acknowledge()
  else if (!mayBeDestructive(tool)) notes.reset = wasTold ? notes.reset : reset.token
  else if (caller.state.isRepeat(reset, tool.name, caller.args(), arrival)) caller.state.acknowledge()
  else return { reason: 'held', token: reset.token }
  return undefined
}
