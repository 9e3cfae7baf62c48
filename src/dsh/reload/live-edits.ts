import { finishesWithin } from '../../support/time.ts'
import type { Root } from './cordis.ts'
import { entriesOf } from './entries.ts'
import { tooSlow } from './lifecycle.ts'

/**
 * Runs `work` in the queue where DSH applies edits to the profile's patches. An edit applied amid a swap would
 * take the stopping row for a disabled one, and start a second instance beside it.
 */
export async function betweenLiveEdits<Result>(
  root: Root,
  timeoutMs: number,
  work: () => Promise<Result>,
): Promise<Result> {
  const profile = entriesOf(root).find(({ subtree }) => subtree?.enqueue)?.subtree
  if (!profile?.enqueue) return work()
  let leave = (): void => {}
  const left = new Promise<void>((resolve) => {
    leave = resolve
  })
  const entered = new Promise<void>((enter) => {
    void profile.enqueue?.(() => {
      enter()
      return left
    })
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
