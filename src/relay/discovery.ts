import { type Envelope, type Id, paramsOf } from '../wire/envelope.ts'
import { watchMs } from './late-tools.ts'
import { Listens } from './listens.ts'
import { type List, readWholeList } from './lists.ts'
import { answerLine, isNotFound, NOT_FOUND, type Outcome, outcomeOf } from './outcome.ts'
import type { ClientSession } from './session.ts'
import type { View } from './view.ts'
import type { Views } from './views.ts'
import type { Awake, Waker } from './waker.ts'

export interface RelayParts {
  send(line: Buffer): void
  session: ClientSession
  views: Views
  listens: Listens
  waker: Waker
}

/** Answers the requests with which a client learns about a server: from the catalog when it can. */
export class Discovery {
  /** Requests that we are working out an answer to, each with what lets its server stop again. */
  readonly #open = new Map<Id, () => void>()
  /** A probe that has had no result: the server refused it, stayed silent or exited, as legacy ones do. */
  #failedProbe?: { view: View; id: Id; refusal?: Outcome }

  constructor(private readonly parts: RelayParts) {}

  initialize(request: Envelope): void {
    const { session, views, waker, send } = this.parts
    const params = paramsOf(request)
    const view = views.legacy(params)
    const known = waker.awake ? undefined : view.known.initialize
    if (known) send(answerLine(request.id as Id, known))
    else {
      // This handshake takes the place of any earlier one, which a wake would replay first.
      session.initialized = session.handshake = undefined
      const awake = waker.wake()
      awake.run.forward(request, 'discovery', (answer, isServers) => {
        const outcome = outcomeOf(answer)
        if (isServers && outcome.error) void views.forgetRefusedProbes()
        if (outcome.result === undefined)
          Object.assign(session, { handshake: undefined, initialized: undefined })
        else this.#noteGreeting(awake, view, outcome)
        send(answer.bytes)
      })
    }
    session.handshake = { params, view }
  }

  /** A legacy server's lists are final only once it has been told that the handshake is over. */
  surveyIfGreeted(): void {
    const { session, waker } = this.parts
    const { awake } = waker
    if (awake?.isGreeted && session.handshake && session.initialized) {
      awake.surveyor.survey(session.handshake.view)
    }
  }

  probe(request: Envelope, view: View): void {
    const { session, views, waker, send } = this.parts
    const id = request.id as Id
    // After `initialize`, even a server of both eras says that there is no such method.
    const stored = view.outdated.has('server/discover') ? undefined : view.known['server/discover']
    const known = session.handshake ? NOT_FOUND : stored
    if (known) return void send(answerLine(id, known))
    this.#failedProbe = { view, id }
    waker.wake().run.forward(request, 'discovery', (answer, isServers) => {
      const outcome = outcomeOf(answer)
      // Any other error may pass, and is believed only if `initialize` then works.
      const isVerdict = outcome.result !== undefined || isNotFound(outcome)
      if (isVerdict) void views.note(view, 'server/discover', outcome, true)
      if (isServers) this.#failedProbe = isVerdict ? undefined : { view, id, refusal: outcome }
      send(answer.bytes)
    })
  }

  list(request: Envelope, list: List, view: View): void {
    const { session, waker, send } = this.parts
    const isUnadvertised = list.kind !== 'tools' && view.capabilities && !view.capabilities[list.kind]
    const mustAsk = waker.awake || view.outdated.has(list.method)
    const known = mustAsk ? undefined : (view.known[list.method] ?? (isUnadvertised && NOT_FOUND))
    if (known && !(list.kind === 'tools' && (view.awaitsTools || watchMs(view) > 0)))
      return void send(answerLine(request.id as Id, known))
    const { run, surveyor } = this.#wakeFor(view)
    const params = request.body?.params === undefined ? undefined : paramsOf(request)
    const isFinal = view.era === 'modern' || session.initialized
    const reading = isFinal
      ? surveyor.read(view, list, params, 'queued').then(({ outcome }) => outcome)
      : readWholeList(list, params, (method, page) => run.ask(method, page), false)
    void this.#finish(request, run.idle.hold(), reading, (outcome) =>
      send(answerLine(request.id as Id, outcome)),
    )
  }

  /** Takes a listen that needs no process. Tells whether this one is such. */
  listen(request: Envelope, view: View): boolean {
    const { listens, views, waker, send } = this.parts
    if (!Listens.isForListsOnly(request) || view.known[view.greeting]?.error) return false
    const accept = (outcome: Outcome | undefined): void => {
      if (outcome?.error) return void send(answerLine(request.id as Id, outcome))
      if (outcome) void views.note(view, view.greeting, outcome, true)
      listens.accept(request, view.capabilities ?? {})
      const run = waker.awake && this.#wakeFor(view).run
      run?.gate.pass(() => run.write(request.bytes))
    }
    if (view.capabilities) accept(undefined)
    else {
      const { run } = this.#wakeFor(view)
      void this.#finish(request, run.idle.hold(), run.ask(view.greeting, view.params), accept)
    }
    return true
  }

  cancel(id: Id): void {
    this.#open.get(id)?.()
    this.#open.delete(id)
  }

  #wakeFor(view: View): Awake {
    const awake = this.parts.waker.wake()
    if (view.era === 'modern') awake.surveyor.survey(view)
    return awake
  }

  async #finish(
    request: Envelope,
    release: () => void,
    work: Promise<Outcome>,
    answer: (outcome: Outcome) => void,
  ): Promise<void> {
    const id = request.id as Id
    this.#open.set(id, release)
    const outcome = await work
    if (this.#open.get(id) === release && this.#open.delete(id)) answer(outcome)
    release()
  }

  /** The server speaks the legacy era, so a probe that it ignored or died on can be answered from now on. */
  #noteGreeting(awake: Awake, view: View, outcome: Outcome): void {
    const { views, send } = this.parts
    void views.note(view, 'initialize', outcome, true)
    const probe = this.#failedProbe
    this.#failedProbe = undefined
    if (probe) void views.note(probe.view, 'server/discover', probe.refusal ?? NOT_FOUND, true)
    if (probe && !probe.refusal && awake.run.drop(probe.id)) send(answerLine(probe.id, NOT_FOUND))
    awake.isGreeted = true
    this.surveyIfGreeted()
  }
}
