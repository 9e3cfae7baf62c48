// Lets many clients use one connection. Ids and progress tokens are theirs alone, so each request gets new ones.
import { isObject } from '../support/json.ts'
import type { Send } from './conversation.ts'
import { type Envelope, envelopeOf, fieldAt, type Id, withField, withId } from './envelope.ts'
import { NoAnswer } from './failures.ts'
import { LISTEN, META } from './modern.ts'
import type { Exchange } from './peer.ts'

const ENDED_SUBSCRIPTION = ['result', '_meta', META.subscription]

/** A client's request under the id `ours`. `notify` and `settle` get what comes back, under the client's ids again. */
export function underId(ours: number, request: Envelope, notify: Send, settle: Exchange['settle']): Exchange {
  const id = request.id as Id
  const found = fieldAt(request, ['params', '_meta'])
  const { progressToken, [META.logLevel]: level, [META.version]: version } = isObject(found) ? found : {}
  const line = withId(request, ours).bytes
  const isListen = request.method === LISTEN
  // Over HTTP, a listen ends with a result.
  const result = { resultType: 'complete', _meta: { [META.subscription]: id } }
  return {
    id: ours,
    method: request.method as string,
    bytes: progressToken === undefined ? line : withField(line, ['params', '_meta', 'progressToken'], ours),
    // A legacy server logs whether it is asked to or not.
    wantsLogs: level !== undefined && version !== undefined && !isListen,
    settle: (answer) => settle(answer instanceof NoAnswer ? answer : asAnswerTo(id, answer)),
    onCancelled: isListen ? () => settle(envelopeOf({ id, result })) : undefined,
    relate({ method, bytes }) {
      if (method !== 'notifications/progress')
        notify(withField(bytes, ['params', '_meta', META.subscription], id))
      else if (progressToken !== undefined)
        notify(withField(bytes, ['params', 'progressToken'], progressToken))
    },
  }
}

function asAnswerTo(id: Id, answer: Envelope): Envelope {
  const own = withId(answer, id)
  const isListenEnd = fieldAt(answer, ENDED_SUBSCRIPTION) !== undefined
  return isListenEnd ? { ...own, bytes: withField(own.bytes, ENDED_SUBSCRIPTION, id) } : own
}
