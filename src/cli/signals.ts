import { constants } from 'node:os'
import { endAllChildren } from '../transport/process/child.ts'

/** Servers run in their own process groups, so a signal for us does not reach them by itself. */
export function exitOnSignals(): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(
      signal,
      () => void endAllChildren().finally(() => process.exit(128 + constants.signals[signal])),
    )
  }
}
