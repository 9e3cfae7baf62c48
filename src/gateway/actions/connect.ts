import { messageOf } from '../../support/errors.ts'
import { plural } from '../../support/text.ts'
import { finishesWithin, MAX_TIMER_MS } from '../../support/time.ts'
import { npxChoices } from '../../upstream/npx/choices.ts'
import { type Answer, type Caller, textAnswer } from '../answer.ts'
import type { Backend } from '../backend.ts'
import type { Context } from '../context.ts'
import { wakeForUse } from '../wake.ts'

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
    npxChoices.delete(backend.config.launch)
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

async function refreshIfRunning({ name, upstream, secrets }: Backend): Promise<void> {
  const { run } = upstream
  if (!run) return
  await upstream.relist(run).catch((error: unknown) => {
    // Another caller's work may be in the process, so only an HTTP session is given up for a new one.
    if (run.link.kind === 'http') return upstream.discard(run)
    if (upstream.run !== run) return
    throw new Error(`Server "${name}" runs, but did not list its tools: ${secrets.mask(messageOf(error))}`)
  })
}
