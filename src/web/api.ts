import { t } from '../dashboard/language.ts'
import type { Calls, Outcome } from '../dashboard/protocol.ts'

export type Api = <Name extends keyof Calls>(
  call: Name,
  input: Parameters<Calls[Name]>[0],
  signal?: AbortSignal,
) => Promise<ReturnType<Calls[Name]>>

/** Makes an API of any way to carry a call. */
export function toApi(send: (call: string, input: unknown, signal?: AbortSignal) => Promise<Outcome>): Api {
  return async (call, input, signal) => {
    const outcome = await send(call, input, signal).catch(() => {
      throw new Error(t('lazy-mcp does not answer. Is it still running?'))
    })
    if (!('error' in outcome)) return outcome.value as never
    const { message, wording } = outcome.error
    throw new Error(wording ? t(...wording) : message)
  }
}
