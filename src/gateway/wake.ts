import { messageOf } from '../support/errors.ts'
import { formatDuration } from '../support/text.ts'
import { finishesWithin, timerMs } from '../support/time.ts'
import type { Run } from '../upstream/run.ts'
import type { Spell } from './answer.ts'
import type { Backend } from './backend.ts'

/** A short `toolCallTimeoutMs` is about calls, and should not fail an ordinary start. */
const MIN_WAIT_MS = 5000

/** Waits for a server to be ready for use. A caller that gives up leaves the start running for the next one. */
export async function wakeForUse(
  { name, upstream, config }: Backend,
  spell: Spell,
  signal?: AbortSignal,
): Promise<Run> {
  const waking = upstream.wake('use')
  if (upstream.run) return waking
  const waitMs = Math.max(MIN_WAIT_MS, timerMs(config.toolCallTimeoutMs))
  // At equal timeouts the start's own error should win, as it has the server's last output.
  const ready = await finishesWithin(waking, waitMs + 500, signal).catch((error: unknown) => {
    signal?.throwIfAborted()
    throw new Error(
      `Server "${name}" ${messageOf(error)}\nNothing ran. ${spell({ connect: name })} tries again now.`,
    )
  })
  if (ready) return waking
  throw new Error(
    `Server "${name}" is still starting after ${formatDuration(waitMs)}. Nothing ran; try again shortly.`,
  )
}
