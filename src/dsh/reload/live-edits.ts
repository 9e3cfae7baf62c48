import { messageOf } from '../../support/errors.ts'
import { finishesWithin } from '../../support/time.ts'
import { editQueueOf, type Root } from '../compat/cordis.ts'
import { entriesOf } from './entries.ts'
import { tooSlow } from './lifecycle.ts'

const CANNOT_WAIT = 'DSH cannot be made to hold back edits to the profile'
const INSTEAD = 'Nothing was reloaded. Restart DSH instead.'

/**
 * Runs `work` in the queue where DSH applies edits to the profile's patches. An edit applied amid a swap would
 * take the stopping row for a disabled one, and start a second instance beside it.
 */
export async function betweenLiveEdits<Result>(
  root: Root,
  timeoutMs: number,
  work: () => Promise<Result>,
): Promise<Result> {
  const enqueue = editQueueOf(root, entriesOf(root))
  if (!enqueue && root.get('hmr')) throw new Error(`${CANNOT_WAIT}. ${INSTEAD}`)
  // Without a watcher, no edit can come.
  if (!enqueue) return work()
  let leave = (): void => {}
  const left = new Promise<void>((resolve) => {
    leave = resolve
  })
  const entered = new Promise<void>((enter, fail) => {
    enqueue(() => {
      enter()
      return left
    }).catch((error) => fail(new Error(`${CANNOT_WAIT} (${messageOf(error)}). ${INSTEAD}`)))
  })
  try {
    if (await finishesWithin(entered, timeoutMs)) return await work()
    throw new Error(
      `DSH is applying an edit to the profile, and ${tooSlow(timeoutMs)}. Nothing was reloaded.`,
    )
  } finally {
    leave()
  }
}
