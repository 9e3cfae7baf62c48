import { isDeepStrictEqual } from 'node:util'
import { holdsLongInteger, parseExact } from '../protocol/digits.ts'
import type { Execution } from './compat/host.ts'
import { logOf } from './compat/session.ts'

/** DSH rounds long integers when it parses the model's call. The session's log still has the text as written. */
export function exactArguments(args: unknown, { agent, callId }: Execution): unknown {
  if (!holdsLongInteger(args)) return args
  const logged = logOf(agent).findLast(({ type, data }) => type === 'tool/call' && data?.callId === callId)
  const text = logged?.data?.arguments
  if (typeof text === 'string' && isDeepStrictEqual(JSON.parse(text), args)) return parseExact(text)
  throw new Error(
    'An integer in the arguments is too long for a JavaScript number, and may have been rounded, so nothing ran. ' +
      'Call mcp with "args" as a JSON string, which keeps every digit.',
  )
}
