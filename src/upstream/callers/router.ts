import {
  type ClientCapabilities,
  type ClientCapability,
  capabilityFor,
} from '../../protocol/client-capabilities.ts'
import { type Envelope, fieldAt, toLine } from '../../protocol/envelope.ts'
import { INTERNAL_ERROR, INVALID_PARAMS, METHOD_NOT_FOUND } from '../../protocol/error-codes.ts'
import { RpcError } from '../../protocol/failures.ts'
import type { Question } from '../../protocol/peer.ts'
import { codeOf, messageOf } from '../../support/errors.ts'
import { isObject, type JsonObject, mapStrings } from '../../support/json.ts'
import type { Secrets } from '../../support/secrets.ts'
import { oneLine } from '../../support/text.ts'
import type { Run } from '../run.ts'
import type { CallOptions, Clients } from './caller.ts'
import { CancelledCalls } from './cancelled-calls.ts'
import { InFlightCall } from './in-flight-call.ts'
import { Roots } from './roots.ts'

export const NOBODY = 'nobody here can answer it'
const UNCLEAR =
  'another conversation is using the server too, or did just now, and it does not say whom it asks'

/** Those who use one server now. Decides whom its questions and log messages are for. */
export class CallerRouter {
  roots = new Roots()
  /** Whether a caller has sent the current run anything, and so may have left state in it. */
  isUsed = false
  /** Whether the server has refused a request for the progress token that we add. */
  refusesMeta = false
  /** False for a shared server, whose settings are not ours to change. */
  hasOwnRun = false
  #logLevel?: string
  readonly #calls = new Set<InFlightCall>()
  readonly #cancelled = new CancelledCalls()

  constructor(
    private readonly server: string,
    readonly clients: Clients,
    private readonly hold: () => (() => void) | undefined,
  ) {}

  get hasCalls(): boolean {
    return this.#calls.size > 0
  }

  beginRun(): void {
    this.roots = new Roots()
    this.isUsed = false
    this.hasOwnRun = true
    this.#logLevel = undefined
    this.#cancelled.beginRun()
  }

  enter(caller: CallOptions, onNotice?: (notice: string) => void): InFlightCall {
    const call = new InFlightCall(caller, onNotice)
    this.#calls.add(call)
    return call
  }

  leave(call: InFlightCall): void {
    this.#calls.delete(call)
    // Its end may abort it, which is no cancellation.
    this.#cancelled.add(call)
    call.end()
  }

  /** Answers a legacy server's request. */
  readonly answer = (question: Question): void => {
    const { id, method = '' } = question.request
    const withdrawn = new AbortController()
    question.onWithdrawn = () => withdrawn.abort()
    const asking =
      method === 'ping'
        ? Promise.resolve({})
        : this.#ask(method, paramsIn(question.request), withdrawn.signal, question.cause)
    void asking
      .then((result) => toLine({ id, result }))
      .catch((error: unknown) => {
        const code = codeOf(error)
        return toLine({
          id,
          error: { code: Number.isInteger(code) ? code : INTERNAL_ERROR, message: messageOf(error) },
        })
      })
      .then(question.reply)
  }

  /** Takes a notification that names no request. */
  hear(message: Envelope, secrets: Secrets): void {
    if (message.method === 'notifications/message') this.log(paramsIn(message), secrets)
    if (message.method === 'notifications/elicitation/complete')
      this.clients.resident?.onUrlDone?.(paramsIn(message))
  }

  /** A modern server is told with each request instead. Its messages are filtered on the way out too. */
  setLogLevel(run: Run, level: string | undefined): void {
    const { listing } = run.lister
    if (!level || level === this.#logLevel || listing?.era !== 'legacy') return
    this.#logLevel = level
    if (listing.capabilities?.logging) void run.ask('logging/setLevel', { level })
  }

  announceRoots(run: Run): void {
    if (run.lister.listing?.era === 'legacy' && this.clients.capabilities.includes('roots'))
      run.peer.write(toLine({ method: 'notifications/roots/list_changed' }))
  }

  /** Only over HTTP can `cause` tell which call the question came with. */
  async #ask(method: string, params: JsonObject, signal: AbortSignal, cause?: unknown): Promise<JsonObject> {
    const calls = [...this.#calls].filter(({ id }) => cause === undefined || id === cause)
    const { resident } = this.clients
    if (method === 'roots/list' && this.clients.capabilities.includes('roots')) {
      const caller = resident ?? this.roots.ownerAmong([...this.#calls].map((call) => call.caller))
      return this.roots.answer(caller, () => this.#put(caller, method, params, signal, []))
    }
    const capability = capabilityFor(method, params)
    if (isUndeclaredMode(capability, this.clients.capabilities)) {
      this.#decline(method, params, calls, NOBODY)
      throw new RpcError(INVALID_PARAMS, `elicitation in ${capability} mode was not declared`)
    }
    if (capability && this.#calls.size === 0) this.#cancelled.noteUnprompted()
    const call = cause === undefined ? this.#soleCall() : calls[0]
    const isUnclear = cause === undefined && (!call || this.#cancelled.mayAskOtherThan(call.caller.identity))
    if (isUnclear && !resident && calls.length > 0) return this.#decline(method, params, calls, UNCLEAR)
    // A resident can answer after the call has returned, so only a cancellation withdraws the question.
    const ending = resident ? calls.length === 1 && call?.caller.signal : call?.signal
    const wanted = ending ? AbortSignal.any([signal, ending]) : signal
    return this.#put(resident ?? call?.caller, method, params, wanted, calls)
  }

  /** Answers a question that came with a request's own result. */
  askFor(call: InFlightCall, method: string, params: JsonObject): Promise<JsonObject> {
    return this.#put(call.caller, method, params, call.signal, [call])
  }

  log(params: JsonObject, secrets: Secrets): void {
    const sole = this.#soleCall()?.caller
    const caller =
      this.clients.resident ??
      (sole && !this.#cancelled.mayWorkForOtherThan(sole.identity) ? sole : undefined)
    if (caller?.isStateless && this.#calls.size > 1) return
    const logger = typeof params.logger === 'string' ? `${this.server}/${params.logger}` : this.server
    caller?.onLog?.({
      level: params.level,
      logger,
      data: mapStrings(params.data ?? null, (text) => secrets.mask(text)),
    })
  }

  /** A call of the only conversation that has any. */
  #soleCall(): InFlightCall | undefined {
    const calls = [...this.#calls]
    const call = calls.findLast(({ isAsked }) => !isAsked) ?? calls.at(-1)
    return calls.every(({ caller }) => caller.identity === call?.caller.identity) ? call : undefined
  }

  /** `waiting` are the calls that may depend on the answer. */
  async #put(
    caller: CallOptions | undefined,
    method: string,
    params: JsonObject,
    signal: AbortSignal,
    waiting: InFlightCall[],
  ): Promise<JsonObject> {
    const handlers = caller?.handlers
    const capability = capabilityFor(method, params)
    if (!capability || !handlers?.capabilities.includes(capability))
      return this.#decline(method, params, waiting, NOBODY)
    if (capability === 'roots' && handlers.roots) return { roots: handlers.roots }
    // No person is behind roots, so a client that never gives them keeps nothing waiting.
    const resumes = capability === 'roots' ? [] : [this.hold(), ...waiting.map((call) => call.pause())]
    try {
      const question = { server: this.server, method, params: withOwnContext(params) }
      return withDefaults(await handlers.answer(question, signal), params)
    } catch (error) {
      if (method !== 'elicitation/create') throw error
      return signal.aborted ? { action: 'cancel' } : this.#decline(method, params, waiting, messageOf(error))
    } finally {
      for (const resume of resumes) resume?.()
    }
  }

  #decline(method: string, params: JsonObject, waiting: InFlightCall[], reason: string): JsonObject {
    if (method !== 'elicitation/create')
      throw new RpcError(METHOD_NOT_FOUND, `${oneLine(method, 100)} is not available: ${reason}`)
    // The question may be another conversation's, so it is not quoted.
    const what = params.mode === 'url' ? 'to open a page' : 'a question'
    const notice = `[Server "${this.server}" tried to ask the user ${what}. That was declined: ${oneLine(reason, 300)}.]`
    for (const call of waiting) call.onNotice?.(notice)
    return { action: 'decline' }
  }
}

function paramsIn(message: Envelope): JsonObject {
  const params = fieldAt(message, ['params'])
  return isObject(params) ? params : {}
}

/** The protocol wants an error for this, where a client with no elicitation at all just declines. */
function isUndeclaredMode(asked: ClientCapability | undefined, declared: ClientCapabilities): boolean {
  const other = asked === 'form' ? 'url' : asked === 'url' && 'form'
  return !!other && declared.includes(other) && !declared.includes(asked as ClientCapability)
}

/** To our client, "this server" is the gateway, and its context is that of all the servers behind it. */
function withOwnContext(params: JsonObject): JsonObject {
  return params.includeContext === 'thisServer' ? { ...params, includeContext: 'none' } : params
}

/** Fills in the fields of an accepted form that were left out and have a default. */
function withDefaults(answer: JsonObject, { requestedSchema }: JsonObject): JsonObject {
  if (answer.action !== 'accept' || !isObject(requestedSchema) || !isObject(requestedSchema.properties))
    return answer
  const defaults = Object.entries(requestedSchema.properties).flatMap(([name, field]) =>
    isObject(field) && field.default !== undefined ? [[name, field.default]] : [],
  )
  return {
    ...answer,
    content: { ...Object.fromEntries(defaults), ...(isObject(answer.content) && answer.content) },
  }
}
