import { messageOf } from '../support/errors.ts'
import { runnerChoices } from '../transport/runner/choices.ts'
import type { Backend } from './backend.ts'
import type { Context } from './context.ts'

/**
 * Gives a server a new process, and reads its tools. One that slept goes back to sleep.
 * The caller keeps calls away from it meanwhile.
 */
export async function restartServer({ ledger }: Context, backend: Backend): Promise<void> {
  const { name, upstream } = backend
  const isInUse = backend.startsAtLoad || upstream.run?.uses.has('gateway')
  try {
    // A start that is under way may have read the old code.
    await upstream.run?.settled
    await upstream.stop()
    upstream.recovery.reset()
    runnerChoices.delete(upstream.config.launch)
    await backend.wake(isInUse ? 'gateway' : 'listing')
    if (!isInUse) await upstream.stop()
    ledger.forget(name)
  } catch (error) {
    throw new Error(`server "${name}" ${messageOf(error)}\nFix the cause and reload it again.`)
  }
}
