import type { JsonObject } from '../support/json.ts'
import { finishesWithin, sleep } from '../support/time.ts'
import type { ListKind } from '../wire/mcp.ts'
import { noteLateTools, suspectLateTools, toolsWaitMs } from './late-tools.ts'
import { contentsOf, type List, readWholeList } from './lists.ts'
import { isNotFound, type Outcome } from './outcome.ts'
import type { Run } from './run.ts'
import type { View } from './view.ts'
import type { Views } from './views.ts'

/** A list that takes longer does not keep the server running. */
const SURVEY_MS = 10_000
/** How long a change waits for the first reading of the lists. */
const FIRST_READING_MS = 3000
/** Keeps a server that announces changes without end from keeping us busy. */
const RELIST_GAP_MS = 50

interface Reading {
  outcome: Outcome
  hasChanged: boolean
}

/** Reads one process's lists, keeps the catalog true to them, and reports real changes. */
export class Surveyor {
  /** Set once the survey is under way. */
  view?: View
  #startedAt = performance.now()
  #surveyed: Promise<void> = Promise.resolve()
  /** The kinds being read again, each with whether another change was announced meanwhile. */
  readonly #relisting = new Map<ListKind, boolean>()

  constructor(
    private readonly run: Run,
    private readonly views: Views,
    private readonly announce: (view: View, kind: ListKind) => void,
  ) {}

  /** Reads all lists, once for each process, ahead of whatever the client asks next. */
  survey(view: View, place: 'last' | 'first' = 'last'): void {
    if (this.view) return
    this.view = view
    this.run.gate.pass(() => {
      this.#startedAt = performance.now()
      this.#surveyed = this.#survey(view)
      void finishesWithin(this.#surveyed, SURVEY_MS).finally(this.run.idle.hold())
    }, place)
  }

  /** The server says that a list has changed. Many say so after every handshake, for nothing. */
  async recheck(kind: ListKind): Promise<void> {
    const view = this.view
    const isUnderWay = this.#relisting.has(kind)
    if (view) this.#relisting.set(kind, isUnderWay)
    if (!view || isUnderWay) return
    const afterMs = performance.now() - this.#startedAt
    const { isAmidCall } = this.run
    await finishesWithin(this.#surveyed, toolsWaitMs(view) || FIRST_READING_MS)
    const lists = view.lists.filter((list) => list.kind === kind)
    const readings = await Promise.all(lists.map((list) => this.read(view, list, view.params, 'now')))
    const hasChanged = readings.some((reading) => reading.hasChanged)
    // The modern era has no handshake, so its announcements are meant.
    if (hasChanged || view.era === 'modern') this.announce(view, kind)
    if (hasChanged && kind === 'tools' && !isAmidCall)
      await (this.run.use === 'tools' ? suspectLateTools : noteLateTools)(this.views, view, afterMs)
    if (this.#relisting.get(kind)) await sleep(RELIST_GAP_MS)
    const isStale = this.#relisting.get(kind)
    this.#relisting.delete(kind)
    if (isStale && !this.run.isOver) await this.recheck(kind)
  }

  /** Reads one list whole, and notes it in the view. */
  async read(
    view: View,
    list: List,
    params: JsonObject | undefined,
    order: 'queued' | 'now',
  ): Promise<Reading> {
    const outcome = await this.#fetch(view, list, params, order)
    // A tool call may have changed the list for this process alone.
    return this.#note(view, list, outcome, this.run.use !== 'tools')
  }

  #fetch(view: View, list: List, params: JsonObject | undefined, order: 'queued' | 'now'): Promise<Outcome> {
    return readWholeList(
      list,
      params,
      (method, page) => this.run.ask(method, page, order),
      view.era === 'modern',
    )
  }

  async #note(view: View, list: List, outcome: Outcome, isFresh: boolean): Promise<Reading> {
    const before = view.known[list.method]
    const isSame = outcome.result !== undefined && outcome.result === before?.result
    const contents = isSame ? undefined : contentsOf(list, outcome)
    if (!isSame && contents === undefined && !isNotFound(outcome)) return { outcome, hasChanged: false }
    await this.views.note(view, list.method, outcome, isFresh)
    return { outcome, hasChanged: !isSame && before !== undefined && contents !== contentsOf(list, before) }
  }

  async #survey(view: View): Promise<void> {
    const announced = new Set<ListKind>()
    const readAll = (lists: List[]): Promise<boolean[]> =>
      Promise.all(
        lists.map(async (list) => {
          const fetching =
            list.kind === 'tools'
              ? this.#fetchOpeningTools(view, list)
              : this.#fetch(view, list, view.params, 'now')
          const { outcome, hasChanged } = await this.#note(view, list, await fetching, true)
          if (hasChanged && !announced.has(list.kind)) this.announce(view, list.kind)
          if (hasChanged) announced.add(list.kind)
          return outcome.result !== undefined || isNotFound(outcome)
        }),
      )
    const greeting = view.era === 'modern' ? this.run.ask(view.greeting, view.params, 'now') : undefined
    const expected = view.lists
    const reading = readAll(expected)
    const greeted = await greeting
    if (greeted && !this.run.isOver)
      await this.views.note(view, view.greeting, greeted.result ? greeted : undefined, true)
    const rest = await readAll(view.lists.filter((list) => !expected.includes(list)))
    if ([...(await reading), ...rest].every(Boolean) && view.capabilities) await this.views.learnFrom(view)
  }

  /**
   * The first call waits for this. By then a server that wants roots has asked for them,
   * and one that is known to add tools after its handshake has done so.
   */
  #fetchOpeningTools(view: View, list: List): Promise<Outcome> {
    const waitMs = toolsWaitMs(view)
    const expected = waitMs > 0 && contentsOf(list, view.fresh[list.method])
    const deadline = performance.now() + waitMs
    const fetchUntilWhole = async (): Promise<Outcome> => {
      const outcome = await this.#fetch(view, list, view.params, 'now')
      const isShort = expected && outcome.result && (contentsOf(list, outcome)?.length ?? 0) < expected.length
      return isShort && performance.now() < deadline ? sleep(RELIST_GAP_MS).then(fetchUntilWhole) : outcome
    }
    const fetching = fetchUntilWhole()
    if (expected || view.era === 'legacy') void this.run.gate.barUntil(fetching, expected ? waitMs : 1000)
    return fetching
  }
}
