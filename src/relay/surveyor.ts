import type { JsonObject } from '../support/json.ts'
import { finishesWithin, sleep } from '../support/time.ts'
import { contentsOf, type List, type ListKind, readWholeList } from './lists.ts'
import { isNotFound, type Outcome } from './outcome.ts'
import type { Run } from './run.ts'
import type { View } from './view.ts'
import type { Views } from './views.ts'

/** A list that takes longer does not keep the server running. */
const SURVEY_MS = 10_000
/** Keeps a server that announces changes without end from keeping us busy. */
const RELIST_GAP_MS = 50

/** Reads one process's lists, keeps the catalog true to them, and reports real changes. */
export class Surveyor {
  #view?: View
  /** The catalog as it was before this process. */
  #earlier: View['known'] = {}
  /** The kinds being read again, each with whether another change was announced meanwhile. */
  readonly #relisting = new Map<ListKind, boolean>()

  constructor(
    private readonly run: Run,
    private readonly views: Views,
    private readonly announce: (view: View, kind: ListKind) => void,
  ) {}

  get hasSurveyed(): boolean {
    return this.#view !== undefined
  }

  /** Reads all lists, once for each process. The requests go out before this returns. */
  survey(view: View, order: 'queued' | 'now' = 'queued'): void {
    if (this.#view) return
    this.#view = view
    this.#earlier = { ...view.fresh }
    void finishesWithin(this.#survey(view, order), SURVEY_MS).finally(this.run.idle.hold())
  }

  /** The server says that a list has changed. Many say so after every handshake, when the survey reads it anyway. */
  async recheck(kind: ListKind): Promise<void> {
    const view = this.#view
    const isUnderWay = this.#relisting.has(kind)
    if (view) this.#relisting.set(kind, isUnderWay)
    if (!view || isUnderWay) return
    const lists = view.lists.filter((list) => list.kind === kind)
    const readings = await Promise.all(lists.map((list) => this.read(view, list, view.params)))
    if (readings.some(({ hasChanged }) => hasChanged)) this.announce(view, kind)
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
    order: 'queued' | 'now' = 'queued',
    isOpening = false,
  ): Promise<{ outcome: Outcome; hasChanged: boolean }> {
    const ask = (method: string, page?: JsonObject): Promise<Outcome> => this.run.ask(method, page, order)
    const outcome = await readWholeList(list, params, ask, view.era === 'modern')
    const before = view.known[list.method]
    const isSame = outcome.result !== undefined && outcome.result === before?.result
    const contents = isSame ? undefined : contentsOf(list, outcome)
    if (!isSame && contents === undefined && !isNotFound(outcome)) return { outcome, hasChanged: false }
    // A tool call may have changed the list for this process alone. But a list that an earlier process arrived at
    // by itself is the true one: some servers add their tools a moment after the handshake.
    const isFresh =
      isOpening || this.run.use !== 'tools' || outcome.result === this.#earlier[list.method]?.result
    await this.views.note(view, list.method, outcome, isFresh)
    return { outcome, hasChanged: !isSame && before !== undefined && contents !== contentsOf(list, before) }
  }

  async #survey(view: View, order: 'queued' | 'now'): Promise<void> {
    const changed = new Set<ListKind>()
    const readAll = (lists: List[]): Promise<boolean[]> =>
      Promise.all(
        lists.map(async (list) => {
          const { outcome, hasChanged } = await this.read(view, list, view.params, order, true)
          if (hasChanged && !changed.has(list.kind)) this.announce(view, list.kind)
          if (hasChanged) changed.add(list.kind)
          return outcome.result !== undefined || isNotFound(outcome)
        }),
      )
    const greeting = view.era === 'modern' ? this.run.ask(view.greeting, view.params, order) : undefined
    const expected = view.lists
    const reading = readAll(expected)
    const greeted = await greeting
    if (greeted && !this.run.isOver) await this.views.note(view, view.greeting, greeted, true)
    const rest = await readAll(view.lists.filter((list) => !expected.includes(list)))
    if ([...(await reading), ...rest].every(Boolean) && view.capabilities) await this.views.learnFrom(view)
  }
}
