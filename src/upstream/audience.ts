import { messageOf } from '../support/errors.ts'
import { isObject, type JsonObject, mapStrings } from '../support/json.ts'
import type { Secrets } from '../support/secrets.ts'
import { oneLine } from '../support/text.ts'
import { INVALID_PARAMS, METHOD_NOT_FOUND } from '../wire/error-codes.ts'
import { type Abilities, type Ability, abilityFor } from './abilities.ts'
import type { CallOptions, Clients } from './caller.ts'
import { Departures } from './departures.ts'
import { Refusal } from './failures.ts'
import { Roots } from './roots.ts'
import { Visit } from './visit.ts'

export const NOBODY = 'nobody here can answer it'
const UNCLEAR =
  'another conversation is using the server too, or did just now, and it does not say whom it asks'

/** Those who use one server now. Decides whom its questions and log messages are for. */
export class Audience {
  roots = new Roots()
  readonly #visits = new Set<Visit>()
  readonly #departures = new Departures()

  constructor(
    private readonly server: string,
    readonly clients: Clients,
    private readonly hold: () => () => void,
  ) {}

  get hasVisits(): boolean {
    return this.#visits.size > 0
  }

  beginRun(): void {
    this.roots = new Roots()
    this.#departures.beginRun()
  }

  enter(caller: CallOptions, onNotice?: (notice: string) => void): Visit {
    const visit = new Visit(caller, onNotice)
    this.#visits.add(visit)
    return visit
  }

  leave(visit: Visit): void {
    this.#visits.delete(visit)
    // Its end may abort it, which is no cancellation.
    this.#departures.add(visit)
    visit.end()
  }

  /** Answers a legacy server's request. Only over HTTP can `cause` tell which visit it came with. */
  async ask(method: string, params: JsonObject, signal: AbortSignal, cause?: unknown): Promise<JsonObject> {
    const visits = [...this.#visits].filter(({ id }) => cause === undefined || id === cause)
    const { resident } = this.clients
    if (method === 'roots/list' && this.clients.abilities.includes('roots')) {
      const caller = resident ?? this.roots.ownerAmong([...this.#visits].map((visit) => visit.caller))
      return this.roots.answer(caller, () => this.#put(caller, method, params, signal, []))
    }
    const ability = abilityFor(method, params)
    if (isUndeclaredMode(ability, this.clients.abilities)) {
      this.#decline(method, params, visits, NOBODY)
      throw new Refusal(INVALID_PARAMS, `elicitation in ${ability} mode was not declared`)
    }
    if (ability && this.#visits.size === 0) this.#departures.noteUnprompted()
    const visit = cause === undefined ? this.#soleVisit() : visits[0]
    const isUnclear =
      cause === undefined && (!visit || this.#departures.mayAskOtherThan(visit.caller.identity))
    if (isUnclear && !resident && visits.length > 0) return this.#decline(method, params, visits, UNCLEAR)
    // A resident can answer after the call has returned, so only a cancellation withdraws the question.
    const ending = resident ? visits.length === 1 && visit?.caller.signal : visit?.signal
    const wanted = ending ? AbortSignal.any([signal, ending]) : signal
    return this.#put(resident ?? visit?.caller, method, params, wanted, visits)
  }

  /** Answers a question that came with a request's own result. */
  askFor(visit: Visit, method: string, params: JsonObject): Promise<JsonObject> {
    return this.#put(visit.caller, method, params, visit.signal, [visit])
  }

  log(params: JsonObject, secrets: Secrets): void {
    const sole = this.#soleVisit()?.caller
    const caller =
      this.clients.resident ??
      (sole && !this.#departures.mayWorkForOtherThan(sole.identity) ? sole : undefined)
    if (caller?.isStateless && this.#visits.size > 1) return
    const logger = typeof params.logger === 'string' ? `${this.server}/${params.logger}` : this.server
    caller?.onLog?.({
      level: params.level,
      logger,
      data: mapStrings(params.data ?? null, (text) => secrets.mask(text)),
    })
  }

  /** A visit of the only conversation that has any. */
  #soleVisit(): Visit | undefined {
    const visits = [...this.#visits]
    const visit = visits.findLast(({ isAsked }) => !isAsked) ?? visits.at(-1)
    return visits.every(({ caller }) => caller.identity === visit?.caller.identity) ? visit : undefined
  }

  /** `waiting` are the visits that may depend on the answer. */
  async #put(
    caller: CallOptions | undefined,
    method: string,
    params: JsonObject,
    signal: AbortSignal,
    waiting: Visit[],
  ): Promise<JsonObject> {
    const respondent = caller?.respondent
    const ability = abilityFor(method, params)
    if (!ability || !respondent?.abilities.includes(ability))
      return this.#decline(method, params, waiting, NOBODY)
    if (ability === 'roots' && respondent.roots) return { roots: respondent.roots }
    // No person is behind roots, so a client that never gives them keeps nothing waiting.
    const resumes = ability === 'roots' ? [] : [this.hold(), ...waiting.map((visit) => visit.pause())]
    try {
      const question = { server: this.server, method, params: withOwnContext(params) }
      return withDefaults(await respondent.answer(question, signal), params)
    } catch (error) {
      if (method !== 'elicitation/create') throw error
      return signal.aborted ? { action: 'cancel' } : this.#decline(method, params, waiting, messageOf(error))
    } finally {
      for (const resume of resumes) resume()
    }
  }

  #decline(method: string, params: JsonObject, waiting: Visit[], reason: string): JsonObject {
    if (method !== 'elicitation/create')
      throw new Refusal(METHOD_NOT_FOUND, `${oneLine(method, 100)} is not available: ${reason}`)
    // The question may be another conversation's, so it is not quoted.
    const what = params.mode === 'url' ? 'to open a page' : 'a question'
    const notice = `[Server "${this.server}" tried to ask the user ${what}. That was declined: ${oneLine(reason, 300)}.]`
    for (const visit of waiting) visit.onNotice?.(notice)
    return { action: 'decline' }
  }
}

/** The protocol wants an error for this, where a client with no elicitation at all just declines. */
function isUndeclaredMode(asked: Ability | undefined, declared: Abilities): boolean {
  const other = asked === 'form' ? 'url' : asked === 'url' && 'form'
  return !!other && declared.includes(other) && !declared.includes(asked as Ability)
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
