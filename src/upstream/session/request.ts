import {
  CLIENT_CAPABILITIES_META_KEY,
  type Client,
  LOG_LEVEL_META_KEY,
  ProtocolError,
  type RequestOptions,
} from '@modelcontextprotocol/client'
import { messageOf } from '../../support/errors.ts'
import type { JsonObject } from '../../support/json.ts'
import { formatDuration } from '../../support/text.ts'
import { MAX_TIMER_MS, timerMs } from '../../support/time.ts'
import { stringifyExact } from '../../wire/digits.ts'
import { AS_IT_CAME } from '../../wire/mcp.ts'
import { toCapabilities } from '../abilities.ts'
import type { Audience } from '../audience.ts'
import { NoAnswer, Refusal } from '../failures.ts'
import type { Visit } from '../visit.ts'
import { withInput } from './input-rounds.ts'
import { type Link, LOST_ANSWER } from './link.ts'

interface Request {
  method: string
  params: JsonObject
  headers?: Record<string, string>
  timeoutMs: number
}

/** Sends a caller's request, with its progress, questions, cancellation and timeout. */
export async function sendRequest(
  client: Client,
  link: Link,
  audience: Audience,
  visit: Visit,
  { method, params, headers, timeoutMs }: Request,
): Promise<JsonObject> {
  // The server may have gone while the request waited for its turn.
  if (!client.transport) throw new NoAnswer((await causeOfDeath(link)) ?? 'the connection was closed', false)
  const { signal, onProgress, respondent, logLevel } = visit.caller
  const envelope = client.getProtocolEra() === 'modern' && {
    _meta: {
      [CLIENT_CAPABILITIES_META_KEY]: toCapabilities(respondent?.abilities ?? [], 'modern'),
      ...(logLevel && { [LOG_LEVEL_META_KEY]: logLevel }),
    },
  }
  const options: RequestOptions = {
    // The visit keeps the time, since the SDK's timer cannot be paused while a person thinks.
    signal: visit.startClock(timerMs(timeoutMs)),
    timeout: MAX_TIMER_MS,
    allowInputRequired: true,
    relatedRequestId: visit.id,
    headers,
    // A token always goes out, so that a long call that reports progress is not timed out.
    onprogress: (progress) => {
      visit.resetClock()
      onProgress?.(progress)
    },
  }
  try {
    return await withInput(audience, visit, (input) =>
      client.request({ method, params: { ...params, ...input, ...envelope } }, AS_IT_CAME, options),
    )
  } catch (error) {
    signal?.throwIfAborted()
    if (!visit.isOverdue) throw await translate(error, link)
    throw new NoAnswer(`it timed out after ${formatDuration(timeoutMs)} (toolCallTimeoutMs)`, true)
  }
}

/** Turns an error of the SDK into one of `failures.ts`. */
export async function translate(error: unknown, link: Link): Promise<Error> {
  if (error instanceof NoAnswer) return error
  if (error instanceof ProtocolError) {
    return error.code === LOST_ANSWER
      ? new NoAnswer(error.message, true)
      : new Refusal(
          error.code,
          error.data == null ? error.message : `${error.message} ${stringifyExact(error.data)}`,
        )
  }
  const cause = await causeOfDeath(link)
  return cause ? new NoAnswer(cause, true) : (link.explain(error) ?? new NoAnswer(messageOf(error), true))
}

/** Undefined while the server lives, as a race prefers the first of two settled promises. */
function causeOfDeath(link: Link): Promise<string | undefined> {
  return Promise.race([link.ended, undefined])
}
