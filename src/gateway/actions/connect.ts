import { plural } from '../../support/text.ts'
import { finishesWithin, MAX_TIMER_MS } from '../../support/time.ts'
import { runnerChoices } from '../../upstream/runner/choices.ts'
import { type Answer, type Caller, textAnswer } from '../answer.ts'
import type { Backend } from '../backend.ts'
import type { Context } from '../context.ts'
import { wakeForUse } from '../wake.ts'

/** A server with no call in flight that takes this long to list its tools has hung, and is restarted. */
const HUNG_MS = 5000

/** Starts a server whatever happened to it before, or lists a running one again. */
export async function connect(
  { roster, ledger, spell }: Context,
  server: string,
  caller: Caller,
): Promise<Answer> {
  const backend = roster.get(server)
  const release = backend.upstream.hold()
  try {
    backend.upstream.recovery.forgive()
    backend.known.wasCalled = false
    runnerChoices.delete(backend.config.launch)
    await finishesWithin(refreshIfRunning(backend), MAX_TIMER_MS, caller.signal)
    await wakeForUse(backend, spell, caller.signal)
  } finally {
    release()
  }
  ledger.acknowledge(server, caller.identity)
  const tools = backend.catalog?.tools.length ?? 0
  const text = `Server "${server}" is running, with ${plural(tools, 'tool')}. ${spell({ search: '', server })} lists them.`
  return textAnswer(text, { server, tools })
}

async function refreshIfRunning(backend: Backend): Promise<void> {
  const { name, upstream } = backend
  const { run } = upstream
  if (!run || (await finishesWithin(upstream.relist(run), HUNG_MS).catch(() => false))) return
  if (upstream.run !== run) return
  if (run.link.kind === 'http') return upstream.discard(run)
  if (backend.isBusy)
    throw new Error(
      `Server "${name}" is in a call and did not list its tools. Try again once that has ended.`,
    )
  await upstream.stop()
}
