import { type Envelope, fieldAt, toLine } from '../protocol/envelope.ts'
import { NoAnswer } from '../protocol/failures.ts'
import { ACKNOWLEDGED, LISTEN } from '../protocol/modern.ts'
import { EMPTY, type Outcome, outcomeOf } from '../protocol/outcome.ts'
import { isObject, type JsonObject } from '../support/json.ts'
import { finishesWithin, reopenDelayMs, timerMs } from '../support/time.ts'
import type { Run } from './run.ts'

export interface Listen {
  /** Has a result once the server has acknowledged it. */
  opened: Promise<Outcome>
  end(): void
}

/** One that has lasted this long was not refused, whatever ends it. */
const HEALTHY_MS = 30_000

/**
 * Opens a modern subscription, and opens it again whenever it ends, as proxies and deployments make it.
 * `take` then gets no notification, to say that some may have been missed.
 */
export function listen(
  run: Run,
  notifications: JsonObject,
  timeoutMs: number,
  take: (notification?: Envelope) => void,
): Listen {
  let end: () => void
  const open = (failures: number, wasOpen: boolean): Promise<Outcome> =>
    new Promise((resolve) => {
      const id = run.peer.newId()
      let openedAt: number | undefined
      const settle = (answer: Envelope | NoAnswer): void => {
        const outcome = outcomeOf(answer)
        resolve(outcome.result === undefined ? outcome : declined())
        if (run.endedBy !== undefined || (!wasOpen && openedAt === undefined)) return
        const count = performance.now() - (openedAt ?? performance.now()) > HEALTHY_MS ? 0 : failures
        const timer = setTimeout(open, reopenDelayMs(count), count + 1, true).unref()
        end = () => clearTimeout(timer)
      }
      const relate = (notification: Envelope): void => {
        if (notification.method !== ACKNOWLEDGED) return void take(notification)
        const honoured = fieldAt(notification, ['params', 'notifications'])
        const isAccepted = isObject(honoured) && Object.keys(honoured).length > 0
        openedAt = performance.now()
        resolve(isAccepted ? EMPTY : declined())
        if (!isAccepted) end()
        else if (wasOpen) take()
      }
      const bytes = toLine({ id, method: LISTEN, params: { ...run.lister.listing?.params, notifications } })
      end = run.send(
        { id, method: LISTEN, bytes, isHarmless: true, settle, onCancelled: settle, relate },
        { skipsQueue: true },
      )
    })
  const opening = open(0, false)
  const opened = finishesWithin(Promise.race([opening, run.ended]), timerMs(timeoutMs)).then((isInTime) =>
    isInTime ? opening : outcomeOf(new NoAnswer('it did not acknowledge the subscription', false)),
  )
  return { opened, end: () => end() }
}

function declined(): Outcome {
  return outcomeOf(new NoAnswer('it declined the subscription', false))
}
