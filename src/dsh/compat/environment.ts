import type { Variables } from '../../config/types.ts'
import { scrubbedEnvironment } from '../../transport/environment.ts'
import type { DshContext } from './host.ts'
import { importFromHost } from './host-module.ts'

interface Subprocess {
  scrubbedParentEnv(): Variables
}

/**
 * Finds what gives the native client's servers their environment. From 0.1.5 that also restores the proxy
 * variables that DSH rewrote for itself.
 */
export async function findEnvironment(ctx: DshContext): Promise<() => Variables> {
  const { scrubbedParentEnv } = await importFromHost<Subprocess>(ctx, '@deepseek-ai/dsh-subprocess')
  return scrubbedParentEnv ?? scrubbedEnvironment
}
