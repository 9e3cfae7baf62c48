import type { Client, SubscriptionFilter } from '@modelcontextprotocol/client'
import { NoAnswer } from '../failures.ts'

const FIRST_DELAY_MS = 1000
const MAX_DELAY_MS = 30_000

/** The wait before a stream of notifications is opened again. */
export function reopenDelayMs(failures: number): number {
  return Math.min(MAX_DELAY_MS, FIRST_DELAY_MS * 2 ** failures)
}

/**
 * Opens a modern subscription, and opens it again whenever it ends, as proxies and deployments make it.
 * `onGap` is then called, since nothing is replayed. Returns the function that ends it for good.
 */
export async function listen(
  client: Client,
  filter: SubscriptionFilter,
  timeout: number | undefined,
  onGap: () => void,
): Promise<() => void> {
  const unwanted = new AbortController()
  const open = async (failures: number): Promise<void> => {
    const { honoredFilter, closed, close } = await client.listen(filter, { timeout, signal: unwanted.signal })
    if (Object.keys(honoredFilter).length === 0) {
      await close()
      throw new NoAnswer('it declined the subscription', false)
    }
    const openedAt = performance.now()
    void closed.then(() => reopen(performance.now() - openedAt > MAX_DELAY_MS ? 0 : failures))
  }
  const reopen = (failures: number): void => {
    if (unwanted.signal.aborted || !client.transport) return
    const attempt = (): unknown => open(failures + 1).then(onGap, () => reopen(failures + 1))
    setTimeout(attempt, reopenDelayMs(failures)).unref()
  }
  await open(0)
  return () => unwanted.abort()
}
