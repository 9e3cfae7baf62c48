import { checkTools } from '../../catalog/lists.ts'
import { plural } from '../../support/text.ts'
import { finishesWithin, MAX_TIMER_MS } from '../../support/time.ts'
import { runnerChoices } from '../../transport/runner/choices.ts'
import { type Answer, type Caller, textAnswer } from '../answer.ts'
import type { Backend } from '../backend.ts'
import type { Context } from '../context.ts'
import { wakeForUse } from '../use-server.ts'

/** A server with no call in flight that takes this long to list its tools has hung, and is restarted. */
const HUNG_MS = 5000

/** Starts a server whatever happened to it before, or lists a running one again. */
export async function connect(context: Context, server: string, caller: Caller): Promise<Answer> {
  const { registry, ledger, formatCall } = context
  const backend = registry.get(server)
  backend.upstream.recovery.reset()
  runnerChoices.delete(backend.upstream.config.launch)
  await finishesWithin(refreshIfRunning(backend), MAX_TIMER_MS, caller.signal)
  const { lister } = await wakeForUse(context, backend, caller.signal)
  await finishesWithin(lister.surveyed, HUNG_MS, caller.signal)
  ledger.of(server, caller.identity).acknowledge()
  const tools = backend.catalog?.tools.length ?? 0
  const text = `Server "${server}" is running, with ${plural(tools, 'tool')}. ${formatCall({ search: '', server })} lists them.`
  return textAnswer(text, { server, tools })
}

async function refreshIfRunning(backend: Backend): Promise<void> {
  const { name, upstream } = backend
  const { run } = upstream
  if (!run || run.readyAt === undefined) return
  const release = run.idle.hold()
  const reading = run.lister.readAll().then(checkTools)
  const isWell = await finishesWithin(reading, HUNG_MS).catch(() => false)
  release()
  if (isWell || upstream.run !== run) return
  if (backend.isBusy && backend.config.launch.transport === 'stdio')
    throw new Error(
      `Server "${name}" is in a call and did not list its tools. Try again once that has ended.`,
    )
  if (backend.isBusy) upstream.discard(run)
  else await backend.stop()
}
