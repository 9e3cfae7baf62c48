import type { JsonObject } from '../../support/json.ts'
import type { OpenConversation, Send } from '../../wire/conversation.ts'
import { tryParseExact } from '../../wire/digits.ts'
import {
  type Envelope,
  fieldAt,
  type Id,
  readEnvelopes,
  toLine,
  withField,
  withId,
} from '../../wire/envelope.ts'
import { META } from '../../wire/modern.ts'
import { answerLine, BROKEN_ANSWER, EMPTY, NOT_FOUND, type Outcome, outcomeOf } from '../outcome.ts'
import { Silence } from './silence.ts'

/** One of the clients that share a conversation. */
export interface Member {
  receive(message: Envelope): void
  /** Cancels what it has left open. */
  leave(): void
}

interface Route {
  send: Send
  id: Id
  /** The member's own table, from its ids to ours. */
  open: Map<Id, number>
  progressToken: unknown
  wantsLogs: boolean
}

const REQUEST_TOKEN = ['params', '_meta', 'progressToken']
const PROGRESS_TOKEN = ['params', 'progressToken']
const REQUEST_ID = ['params', 'requestId']
const ENDED_SUBSCRIPTION = ['result', '_meta', META.subscription]
const SUBSCRIPTION = ['params', '_meta', META.subscription]
/** How long a cancelled request is taken to go on writing log messages. */
const LATE_LOGS_MS = 60_000
const MAX_TASKS = 1000

/**
 * Lets many clients use one conversation. Ids and progress tokens are theirs alone, so each request gets new
 * ones. What names no request, such as a legacy server's question, goes to nobody rather than to the wrong one.
 */
export class Multiplexer<Shared extends ReturnType<OpenConversation> = ReturnType<OpenConversation>> {
  readonly shared: Shared
  /** Takes the notifications that belong to no request. */
  onGeneral?: (notification: Envelope) => void
  readonly #routes = new Map<unknown, Route>()
  /** The latest requests that became legacy tasks, whose progress and status outlast the answer. */
  #tasks: (Route & { ours: unknown; taskId: string })[] = []
  readonly #silence?: Silence
  #nextId = 0
  #logsUnclearUntil = 0

  /** With `restAfterMs`, the conversation's processes end once it has had no member for that long. */
  constructor(open: (send: Send) => Shared, restAfterMs?: number) {
    if (restAfterMs !== undefined) this.#silence = new Silence(restAfterMs, () => void this.shared.rest())
    this.shared = open((line) => {
      for (const message of readEnvelopes(line).envelopes) this.#fromServer(message)
    })
  }

  join(send: Send): Member {
    const open = new Map<Id, number>()
    let silence = this.#silence
    silence?.enter()
    return {
      leave: () => {
        for (const id of open.keys()) this.#cancel(open, id)
        this.#tasks = this.#tasks.filter((task) => task.open !== open)
        silence?.leave()
        silence = undefined
      },
      receive: (message) => {
        const { id, method } = message
        if (method === 'notifications/cancelled') this.#cancel(open, fieldAt(message, REQUEST_ID) as Id)
        else if (method !== undefined && id !== undefined) this.#request(message, { send, id, open })
      },
    }
  }

  /** Makes one request of our own. */
  ask(method: string, params: JsonObject): Promise<Outcome> {
    return new Promise((resolve) => {
      const bytes = toLine({ id: 0, method, params })
      const member = this.join((line) => {
        const [answer] = readEnvelopes(line).envelopes
        if (!answer || answer.method) return
        member.leave()
        resolve(outcomeOf(answer))
      })
      member.receive({ id: 0, method, bytes })
    })
  }

  #request(request: Envelope, origin: Pick<Route, 'send' | 'id' | 'open'>): void {
    const ours = this.#nextId++
    const meta = fieldAt(request, ['params', '_meta']) as JsonObject | undefined
    const progressToken = meta?.progressToken
    origin.open.set(origin.id, ours)
    // A legacy server logs whether it is asked to or not.
    const wantsLogs =
      meta?.[META.logLevel] !== undefined &&
      meta[META.version] !== undefined &&
      request.method !== 'subscriptions/listen'
    this.#routes.set(ours, { ...origin, progressToken, wantsLogs })
    const line = withId(request, ours)
    this.shared.receive(progressToken === undefined ? line : withField(line, REQUEST_TOKEN, ours))
  }

  #cancel(open: Map<Id, number>, id: Id): void {
    const requestId = open.get(id)
    const route = this.#close(requestId)
    if (route?.wantsLogs) this.#logsUnclearUntil = performance.now() + LATE_LOGS_MS
    if (route) this.shared.receive(toLine({ method: 'notifications/cancelled', params: { requestId } }))
  }

  #close(ours: unknown): Route | undefined {
    const route = this.#routes.get(ours)
    this.#routes.delete(ours)
    route?.open.delete(route.id)
    return route
  }

  #fromServer(message: Envelope): void {
    const { id, method, bytes } = message
    if (method === undefined) {
      const route = this.#close(id)
      const taskId = message.body && fieldAt(message, ['result', 'task', 'taskId'])
      if (route && typeof taskId === 'string')
        this.#tasks = [{ ...route, ours: id, taskId }, ...this.#tasks].slice(0, MAX_TASKS)
      route?.send(asAnswerTo(route.id, message))
    } else if (id !== undefined) {
      this.shared.receive(answerLine(id, method === 'ping' ? EMPTY : NOT_FOUND))
    } else if (method === 'notifications/progress') {
      const token = fieldAt(message, PROGRESS_TOKEN)
      const route = this.#routes.get(token) ?? this.#tasks.find(({ ours }) => ours === token)
      if (route?.progressToken !== undefined)
        route.send(withField(bytes, PROGRESS_TOKEN, route.progressToken))
    } else if (method === 'notifications/tasks/status') {
      const taskId = fieldAt(message, ['params', 'taskId'])
      this.#tasks.find((task) => task.taskId === taskId)?.send(bytes)
    } else if (method === 'notifications/cancelled') {
      // A server may cancel nothing but a listen, which over HTTP ends with a result.
      const route = this.#close(fieldAt(message, REQUEST_ID))
      route?.send(
        toLine({
          id: route.id,
          result: { resultType: 'complete', _meta: { [META.subscription]: route.id } },
        }),
      )
    } else if (method === 'notifications/message') {
      // Only a request that set a level can be the cause.
      const [route, another] = [...this.#routes.values()].filter(({ wantsLogs }) => wantsLogs)
      if (!another && performance.now() >= this.#logsUnclearUntil) route?.send(bytes)
    } else {
      const subscription = fieldAt(message, SUBSCRIPTION)
      const route = this.#routes.get(subscription)
      if (subscription === undefined) this.onGeneral?.(message)
      else route?.send(withField(bytes, SUBSCRIPTION, route.id))
    }
  }
}

function asAnswerTo(id: Id, answer: Envelope): Buffer {
  // A large answer has not been checked before.
  if (!answer.body && tryParseExact(answer.bytes.toString()) === undefined)
    return answerLine(id, BROKEN_ANSWER)
  const line = withId(answer, id)
  const isListenEnd = answer.body && fieldAt(answer, ENDED_SUBSCRIPTION) !== undefined
  return isListenEnd ? withField(line, ENDED_SUBSCRIPTION, id) : line
}
