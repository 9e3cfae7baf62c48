import { finishesWithin } from '../support/time.ts'
import { type Envelope, type Id, paramsOf, toLine } from '../wire/envelope.ts'
import { changeMethod, type ListKind } from '../wire/mcp.ts'
import type { RelayHost } from './channel.ts'
import { endWatch, watchMs } from './late-tools.ts'
import { ACKNOWLEDGED, type Listens } from './listens.ts'
import { LISTS } from './lists.ts'
import { Run } from './run.ts'
import type { ClientSession } from './session.ts'
import { Surveyor } from './surveyor.ts'
import type { View } from './view.ts'
import type { Views } from './views.ts'

/** Long enough for a client's next opening request, and for a server that adds its tools a moment late. */
const AFTER_DISCOVERY_MS = 2000
const AFTER_READING_MS = 10 * 60_000
const REPLAY_TIMEOUT_MS = 120_000

export interface Awake {
  run: Run
  surveyor: Surveyor
  /** It has answered `initialize`. */
  isGreeted?: boolean
}

/** Starts the server when it is needed, and brings each new process to where the client believes it is. */
export class Waker {
  awake?: Awake
  /** Resolves when the processes of the last run have ended. */
  gone: Promise<unknown> = Promise.resolve()

  constructor(
    private readonly host: RelayHost,
    private readonly session: ClientSession,
    private readonly views: Views,
    private readonly listens: Listens,
  ) {}

  /** Returns at once. What is given to the run waits for its start. */
  wake(): Awake {
    if (this.awake) return this.awake
    const run: Run = new Run({
      toClient: (line) => this.host.send(line),
      onUnclaimed: (message) => this.#takeUnclaimed(message, awake),
      idleMs: () => this.#idleMs(awake),
      onOver: (gone, ending) => {
        const { view } = awake.surveyor
        if (view && ending === 'idle' && run.use === 'discovery') void endWatch(this.views, view)
        if (ending === 'failed') void run.ended.then(this.host.onFailure)
        this.awake = undefined
        this.gone = gone
      },
    })
    const awake: Awake = {
      run,
      surveyor: new Surveyor(run, this.views, (view, kind) => this.#announce(view, kind)),
    }
    const previousGone = this.gone
    const launch: RelayHost['launch'] = async (signal) => {
      await previousGone
      this.views.refreshShelves()
      return this.host.launch(signal)
    }
    // Taken now: whatever the client says from here on is queued, and must not be said twice.
    const { handshake, initialized, logLevel } = this.session
    const told = {
      handshake,
      initialized,
      logLevel,
      subscriptions: [...this.session.subscriptions.values()],
      listens: this.listens.ours,
    }
    this.awake = awake
    run.start(launch, async () => {
      if (told.handshake) await this.#repeatHandshake(run, told.handshake)
      awake.isGreeted = told.handshake !== undefined
      if (told.initialized) run.write(told.initialized.bytes)
      if (told.logLevel) void run.ask('logging/setLevel', told.logLevel, 'now')
      for (const params of told.subscriptions) {
        run.work.holdSubscription(params.uri)
        void run.ask('resources/subscribe', params, 'now')
      }
      for (const { bytes } of [...told.listens, ...this.session.takeHeld()]) run.write(bytes)
      if (told.handshake && told.initialized) awake.surveyor.survey(told.handshake.view, 'first')
    })
    return awake
  }

  async #repeatHandshake(run: Run, { params, view }: NonNullable<ClientSession['handshake']>): Promise<void> {
    const asking = run.ask('initialize', params, 'now')
    if (!(await finishesWithin(asking, REPLAY_TIMEOUT_MS)))
      throw new Error('it did not answer initialize in 2 minutes')
    const outcome = await asking
    if (outcome.result !== undefined) return this.views.note(view, 'initialize', outcome, true)
    if (run.isOver) return
    await this.views.forget()
    throw new Error(
      `it refused initialize (${view.shelf.secrets().mask(outcome.error)}). Reconnect the client`,
    )
  }

  #idleMs({ run: { use }, surveyor: { view } }: Awake): number {
    if (use === 'discovery') return Math.max(AFTER_DISCOVERY_MS, view ? watchMs(view) : 0)
    return (this.host.idleMs() ?? (use === 'reading' ? AFTER_READING_MS : 0)) || Number.POSITIVE_INFINITY
  }

  #takeUnclaimed(message: Envelope, { run, surveyor }: Awake): void {
    const changed = LISTS.find(({ kind }) => message.method === changeMethod(kind))
    if (changed && surveyor.view) void surveyor.recheck(changed.kind)
    // A change that is announced during the replay is read by the survey that follows it.
    else if (changed ? run.hasReplayed : this.#isForClient(message, run)) this.host.send(message.bytes)
  }

  #isForClient(message: Envelope, run: Run): boolean {
    const { id, method } = message
    // An answer that nobody waits for is late or repeated, unless it ends a listen or reports an unreadable request.
    if (method === undefined) return id === null || id === undefined || this.listens.close(id)
    if (method !== 'notifications/cancelled')
      return method !== ACKNOWLEDGED || !this.listens.isRepeat(message)
    // This is how a server ends a listen. It may cancel no other request of the client's.
    const listen = paramsOf(message).requestId as Id
    return this.listens.ids.includes(listen) && (this.listens.close(listen) || run.drop(listen))
  }

  #announce(view: View, kind: ListKind): void {
    if (view.era === 'modern') this.listens.announce(kind)
    else this.host.send(toLine({ method: changeMethod(kind) }))
  }
}
