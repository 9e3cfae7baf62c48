import { messageOf } from '../support/errors.ts'
import { quote } from '../support/text.ts'
import { t } from './language.ts'
import type { Outcome, Wording } from './protocol.ts'

/** An error that the page shows in its reader's language. */
export class PageError extends Error {
  readonly wording: Wording

  constructor(...wording: Wording) {
    super(t(...wording))
    this.wording = wording
  }
}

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
    return {
      error: { message: messageOf(error), ...(error instanceof PageError && { wording: error.wording }) },
    }
  }
}
