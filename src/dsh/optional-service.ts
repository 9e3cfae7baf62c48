import { messageOf } from '../support/errors.ts'
import { logToStderr } from '../support/product.ts'
import type { DshContext } from './compat/host.ts'

/** Mounts an extra once DSH has the service for it. If that fails, the extra is logged as missing and the rest goes on. */
export function onceServed<Host>(
  ctx: DshContext,
  service: string,
  extra: string,
  mount: (host: Host) => unknown,
): void {
  const tolerate = (work: () => unknown): void => {
    try {
      work()
    } catch (error) {
      logToStderr(`${extra} is not available: ${messageOf(error)}`)
    }
  }
  const injecting = ctx as unknown as { inject(services: string[], apply: (host: Host) => void): unknown }
  tolerate(() => injecting.inject([service], (host) => tolerate(() => mount(host))))
}
