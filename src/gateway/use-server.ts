import type { CallOptions } from '../upstream/caller.ts'
import { NoAnswer, SessionExpired } from '../upstream/failures.ts'
import type { Run } from '../upstream/run.ts'
import type { Visit } from '../upstream/visit.ts'
import type { Backend } from './backend.ts'
import type { Context } from './context.ts'
import { wakeForUse } from './wake.ts'

export interface Use<Result> {
  send(run: Run, visit: Visit): Promise<Result>
  /** The server had forgotten our session, and the request goes to a new one. */
  onExpired?(): void
  onNotice?(notice: string): void
}

/** Wakes a server and sends it one request, which runs at most once. Its questions go to the caller meanwhile. */
export async function useServer<Result>(
  { spell }: Context,
  backend: Backend,
  caller: CallOptions,
  { send, onExpired, onNotice }: Use<Result>,
): Promise<Result> {
  const { upstream } = backend
  const attempt = async (): Promise<Result> => {
    const visit = upstream.audience.enter(caller, onNotice)
    let run: Run | undefined
    try {
      run = await wakeForUse(backend, spell, caller.signal)
      const result = await send(run, visit)
      upstream.recovery.answered()
      return result
    } catch (error) {
      if (run && error instanceof SessionExpired) {
        upstream.discard(run)
        onExpired?.()
      }
      if (!(run && error instanceof NoAnswer)) throw error
      const fate = error.mayHaveRun ? 'The call may have run, and was not repeated.' : 'The call did not run.'
      const cause = backend.secrets.mask(error.message)
      throw new Error(`Server "${backend.name}" gave no result: ${cause}. ${fate}${run.link.lastOutput()}`)
    } finally {
      upstream.audience.leave(visit)
    }
  }
  const release = upstream.hold()
  try {
    // An expired session is the one case in which the server provably ran nothing.
    return await attempt().catch((error: unknown) =>
      error instanceof SessionExpired ? attempt() : Promise.reject(error),
    )
  } finally {
    release()
  }
}
