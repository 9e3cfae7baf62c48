import { messageOf } from '../support/errors.ts'
import { runnerChoices } from '../upstream/runner/choices.ts'
import type { Backend } from './backend.ts'
import type { Context } from './context.ts'

/**
 * Gives a server a new process, and reads its tools. One that slept goes back to sleep.
 * The caller keeps calls away from it meanwhile.
 */
export async function restartServer({ ledger }: Context, { name, upstream }: Backend): Promise<void> {
  const isInUse = upstream.startsAtLoad || upstream.state === 'running'
  const release = upstream.hold()
  try {
    // A start that is under way may have read the old code.
    if (upstream.state === 'starting') await Promise.allSettled([upstream.wake('listing')])
    await upstream.stop()
    upstream.recovery.forgive()
    runnerChoices.delete(upstream.config.launch)
    await upstream.wake(isInUse ? 'use' : 'listing')
    ledger.forget(name)
  } catch (error) {
    throw new Error(`server "${name}" ${messageOf(error)}\nFix the cause and reload it again.`)
  } finally {
    release()
  }
}
