import { messageOf } from '../../support/errors.ts'
import { quote } from '../../support/text.ts'
import type { Outcome } from './protocol.ts'

export type AnyHandlers = Record<string, (input: unknown, signal?: AbortSignal) => Promise<unknown>>

/** Answers one call of the page. It never rejects. */
export async function dispatch(
  handlers: AnyHandlers,
  name: string,
  input: unknown,
  signal?: AbortSignal,
): Promise<Outcome> {
  try {
    const handler = Object.hasOwn(handlers, name) ? handlers[name] : undefined
    if (!handler) throw new Error(`There is no call ${quote(name)} here.`)
    return { value: await handler(input, signal) }
  } catch (error) {
    return { error: { message: messageOf(error) } }
  }
}
