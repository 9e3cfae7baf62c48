import { randomUUID } from 'node:crypto'
import { ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/server'
import type { Gateway } from '../gateway/gateway.ts'
import { decodeCapabilities } from '../protocol/client-capabilities.ts'
import { META } from '../protocol/modern.ts'
import { isObject, type JsonObject } from '../support/json.ts'
import type { CallOptions, Question } from '../upstream/callers/caller.ts'
import { isLogged, labelled, type McpRequest, notifyVia, progressOf } from './passing-on.ts'

export type Work = (caller: CallOptions) => Promise<JsonObject>

/** A client need not come back, and nothing tells us when it will not. */
const PARKED_MS = 30 * 60_000

/** A modern client is never sent a request. Its own is answered with the questions, and waits here for the retry. */
export class ModernClient {
  readonly #parked = new Map<string, Exchange>()

  constructor(
    private readonly gateway: Gateway,
    private readonly identity: object,
  ) {
    gateway.onStop.add(() => {
      for (const exchange of this.#parked.values()) exchange.cancel()
    })
  }

  /** `subject` is what a retry must have in common with the first request. */
  async serve(request: McpRequest, subject: string, work: Work): Promise<JsonObject> {
    const exchange = this.#resume(request, subject) ?? new Exchange(subject, request, this.identity, work)
    this.gateway.declare(decodeCapabilities(envelopeOf(request)[META.capabilities]))
    const outcome = await exchange.advance(request)
    if ('result' in outcome) return outcome.result
    const requestState = randomUUID()
    this.#parked.set(requestState, exchange)
    exchange.expiry = setTimeout(() => {
      this.#parked.delete(requestState)
      exchange.cancel()
    }, PARKED_MS).unref()
    return { resultType: 'input_required', inputRequests: outcome.questions, requestState }
  }

  #resume(request: McpRequest, subject: string): Exchange | undefined {
    const state = request.requestState()
    if (state === undefined) return undefined
    const exchange = this.#parked.get(state as string)
    // Starting afresh could run the call twice.
    if (exchange?.subject !== subject) {
      const message =
        'The requestState is unknown, used or expired. The call may have run, and was not repeated.'
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, message)
    }
    this.#parked.delete(state as string)
    clearTimeout(exchange.expiry)
    return exchange
  }
}

type Outcome = { result: JsonObject } | { questions: JsonObject }

/** One piece of work, over all the requests that it takes. */
class Exchange {
  expiry?: NodeJS.Timeout
  readonly #cancelling = new AbortController()
  readonly cancel = (): void => this.#cancelling.abort(new Error('the client gave up'))
  readonly #open = new Map<string, { question: Question; resolve(answer: JsonObject): void }>()
  readonly #start: () => Promise<Outcome>
  #done?: Promise<Outcome>
  #asked = 0
  #onAsked?: () => void
  /** The request that is waiting, if one is. */
  #request?: McpRequest

  constructor(
    readonly subject: string,
    first: McpRequest,
    identity: object,
    work: Work,
  ) {
    const { [META.capabilities]: capabilities, [META.logLevel]: level } = envelopeOf(first)
    const logLevel = typeof level === 'string' ? level : undefined
    const notify = notifyVia(async (notification) => this.#request?.notify(notification))
    const caller: CallOptions = {
      identity,
      isStateless: true,
      signal: this.#cancelling.signal,
      logLevel,
      handlers: {
        capabilities: decodeCapabilities(capabilities),
        answer: (question, signal) => this.#ask(question, signal),
      },
      onProgress: (progress) => this.#request && progressOf(this.#request)(progress),
      onLog: (params) => logLevel && isLogged(params, logLevel) && notify('notifications/message', params),
    }
    this.#start = async () => ({ result: await work(caller) })
  }

  /** Takes a request's answers, and goes on until there is a result or a question. */
  async advance(request: McpRequest): Promise<Outcome> {
    this.#request = request
    if (request.signal.aborted) this.cancel()
    request.signal.addEventListener('abort', this.cancel)
    for (const [key, answer] of Object.entries(request.inputResponses ?? {})) {
      if (!isObject(answer)) continue
      this.#open.get(key)?.resolve(answer)
      this.#open.delete(key)
    }
    this.#done ??= this.#start()
    try {
      for (;;) {
        const asked = new Promise<void>((resolve) => {
          // Questions that come together go out together.
          this.#onAsked = () => void setImmediate(resolve)
          if (this.#open.size > 0) this.#onAsked()
        })
        const done = await Promise.race([this.#done, asked])
        if (done) return done
        const questions = [...this.#open].map(([key, { question }]) => [key, labelled(question)])
        if (questions.length > 0) return { questions: Object.fromEntries(questions) }
      }
    } finally {
      request.signal.removeEventListener('abort', this.cancel)
      this.#request = undefined
    }
  }

  #ask(question: Question, signal: AbortSignal): Promise<JsonObject> {
    const key = `q${++this.#asked}`
    return new Promise((resolve, reject) => {
      signal.throwIfAborted()
      const withdraw = (): void => {
        this.#open.delete(key)
        reject(new Error('the question was withdrawn'))
      }
      signal.addEventListener('abort', withdraw, { once: true })
      this.#open.set(key, {
        question,
        resolve(answer) {
          signal.removeEventListener('abort', withdraw)
          resolve(answer)
        },
      })
      this.#onAsked?.()
    })
  }
}

export function envelopeOf({ envelope }: McpRequest): JsonObject {
  return envelope ?? {}
}
