import { setTimeout as sleep } from 'node:timers/promises'
import pRetry from 'p-retry'
import type { Envelope } from '../../protocol/envelope.ts'
import { HttpFailure } from './explain.ts'

/** A server that asks for a longer wait gets it from our caller, who is told how long. */
const MAX_WAIT_MS = 15_000
/** These change nothing, and so may be sent again after a gateway has failed on them, as during a cold start. */
const HARMLESS = /^initialize$|^notifications\/initialized$|\/list$/
const GATEWAY_FAILURES = [502, 503, 504]

/** Sends a message again, up to three times, while it is refused for the rate of requests.  */
export function withRetries(
  { id, method }: Envelope,
  signal: AbortSignal,
  send: () => Promise<void>,
): Promise<void> {
  return pRetry(send, {
    retries: 3,
    minTimeout: 250,
    signal,
    async shouldRetry({ error }) {
      if (!(error instanceof HttpFailure)) return false
      const { status, retryAfterMs = 0 } = error
      const isHarmless = HARMLESS.test(String(method))
      const mayPass =
        status === 429 ? isHarmless || !error.answers(id) : isHarmless && GATEWAY_FAILURES.includes(status)
      return mayPass && retryAfterMs <= MAX_WAIT_MS && sleep(retryAfterMs, true, { signal })
    },
  })
}
