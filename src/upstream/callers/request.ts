import { modernEnvelope } from '../../catalog/listings.ts'
import { encodeCapabilities } from '../../protocol/client-capabilities.ts'
import { toPlainValue } from '../../protocol/digits.ts'
import { type Envelope, paramsOf, toLine } from '../../protocol/envelope.ts'
import { INVALID_PARAMS, INVALID_REQUEST } from '../../protocol/error-codes.ts'
import { NoAnswer } from '../../protocol/failures.ts'
import type { Progress } from '../../protocol/mcp.ts'
import { META } from '../../protocol/modern.ts'
import { resultOf } from '../../protocol/outcome.ts'
import { asText, isObject, type JsonObject } from '../../support/json.ts'
import { PRODUCT } from '../../support/product.ts'
import { formatDuration } from '../../support/text.ts'
import { timerMs } from '../../support/time.ts'
import type { Run } from '../run.ts'
import type { InFlightCall } from './in-flight-call.ts'
import { withInput } from './input-rounds.ts'
import type { CallerRouter } from './router.ts'

export interface Request {
  method: string
  params: JsonObject
  timeoutMs: number
}

const UNKNOWN_META = /(?:unrecognized|unknown|unexpected|additional).{0,40}\b(?:_meta|progressToken)\b/i

/** Sends a caller's request, with its roots, progress, questions, cancellation and timeout. */
export function sendRequest(
  run: Run,
  router: CallerRouter,
  call: InFlightCall,
  request: Request,
): Promise<JsonObject> {
  router.isUsed = true
  const send = (): Promise<JsonObject> => {
    if (router.hasOwnRun) router.setLogLevel(run, call.caller.logLevel)
    // The call keeps the time, since that stands still while a person thinks.
    call.startClock(timerMs(request.timeoutMs))
    return withInput(router, call, (input) => sendOnce(run, router, call, request, input))
  }
  if (call.caller.keepsRoots || run.lister.listing?.era === 'modern') return send()
  return router.roots.within(call.caller, timerMs(request.timeoutMs), () => router.announceRoots(run), send)
}

async function sendOnce(
  run: Run,
  router: CallerRouter,
  call: InFlightCall,
  { method, params, timeoutMs }: Request,
  input: JsonObject,
): Promise<JsonObject> {
  const { signal, caller } = call
  const id = run.peer.newId()
  const isModern = run.lister.listing?.era === 'modern'
  const envelope = isModern && {
    ...modernEnvelope(encodeCapabilities(caller.handlers?.capabilities ?? [], 'modern'), PRODUCT),
    [META.logLevel]: caller.logLevel,
  }
  // A token goes out unasked, so that a long call that reports progress is not timed out.
  const hasMeta = isModern || !router.refusesMeta
  const bytes = toLine({
    id,
    method,
    params: { ...params, ...input, _meta: hasMeta ? { ...envelope, progressToken: id } : undefined },
  })
  let furthest = Number.NEGATIVE_INFINITY
  const relate = (notification: Envelope): void => {
    const { progressToken: _token, _meta, ...report } = toPlainValue(paramsOf(notification))
    if (notification.method === 'notifications/message') return void router.log(report, run.secrets)
    if (typeof report.progress !== 'number') return
    if (report.progress > furthest) call.resetClock()
    else run.transport?.noteUnasked?.(notification.bytes)
    furthest = Math.max(furthest, report.progress)
    caller.onProgress?.(report as unknown as Progress)
  }
  let abort = (): void => {}
  const answer = await new Promise<Envelope | NoAnswer>((settle) => {
    const overdue = (): NoAnswer =>
      new NoAnswer(`it timed out after ${formatDuration(timeoutMs)} (toolCallTimeoutMs)`, true)
    if (signal.aborted) return settle(overdue())
    const wantsLogs = isModern && caller.logLevel !== undefined
    const exchange = { id, method, bytes, settle, relate, wantsLogs, cause: call.id }
    const cancel = run.send(exchange, { use: 'gateway', isCall: method === 'tools/call', skipsQueue: true })
    abort = () => {
      cancel()
      settle(overdue())
    }
    signal.addEventListener('abort', abort)
  })
  signal.removeEventListener('abort', abort)
  caller.signal?.throwIfAborted()
  if (hasMeta && !isModern && refusesMeta(answer, params)) {
    router.refusesMeta = true
    return sendOnce(run, router, call, { method, params, timeoutMs }, input)
  }
  const { _meta, ...result } = resultOf(answer)
  if (result.resultType === 'complete') delete result.resultType
  return isObject(_meta) ? { ...result, _meta } : result
}

/** Whether the request was refused, unread, for the field that we added. A tool's own `_meta` may be meant instead. */
function refusesMeta(answer: Envelope | NoAnswer, params: JsonObject): boolean {
  const error = answer instanceof NoAnswer ? undefined : answer.body.error
  if (!isObject(error) || (error.code !== INVALID_PARAMS && error.code !== INVALID_REQUEST)) return false
  return UNKNOWN_META.test(asText(error)) && !/_meta|progressToken/.test(asText(params))
}
