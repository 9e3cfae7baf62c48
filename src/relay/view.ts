import { readCatalog, type Shelf } from '../catalog/store.ts'
import { isObject, type JsonObject } from '../support/json.ts'
import type { Era } from '../wire/mcp.ts'
import { contentsOf, LISTS, type List } from './lists.ts'
import type { Outcome } from './outcome.ts'

type Answers = Record<string, Outcome | undefined>

/** The server's discovery answers for one kind of client: an era, a revision and a set of capabilities. */
export class View {
  /** What the client is told. After a tool call it may reflect state that a new process would not have. */
  readonly known: Answers
  /** What a fresh process answers, which is all that the catalog holds. */
  readonly fresh: Answers

  /** `params` is what each request of this view must carry. */
  constructor(
    readonly era: Era,
    readonly variant: string,
    readonly params: JsonObject | undefined,
    public shelf: Shelf,
  ) {
    this.fresh = JSON.parse(readCatalog(shelf)?.json ?? '{}') as Answers
    this.known = { ...this.fresh }
  }

  /** The method whose result holds the server's capabilities. */
  get greeting(): string {
    return this.era === 'legacy' ? 'initialize' : 'server/discover'
  }

  /** Undefined until the server has said. */
  get capabilities(): JsonObject | undefined {
    const { capabilities } = this.#greetingResult()
    return isObject(capabilities) ? capabilities : undefined
  }

  /** The lists that the server advertises, or has answered before. */
  get lists(): List[] {
    const { capabilities } = this
    return LISTS.filter(({ kind, method }) => capabilities?.[kind] || this.known[method]?.result)
  }

  /** The catalog, as it is stored. */
  get json(): string {
    return JSON.stringify(this.fresh)
  }

  /** What two launches must share to count as giving one catalog. Resources come and go by themselves. */
  get listing(): string {
    const steady = LISTS.filter(({ method }) => method !== 'resources/list' || !this.capabilities?.tools)
    const lists = steady.map((list) => contentsOf(list, this.fresh[list.method]))
    return JSON.stringify([this.#greetingResult().instructions, ...lists])
  }

  /** Takes an answer, or with undefined forgets one. Tells whether the catalog has changed. */
  note(method: string, outcome: Outcome | undefined, isFresh: boolean): boolean {
    this.known[method] = outcome
    const before = this.fresh[method]
    if (!isFresh || (before?.result === outcome?.result && before?.error === outcome?.error)) return false
    this.fresh[method] = outcome
    return true
  }

  #greetingResult(): JsonObject {
    return JSON.parse(this.known[this.greeting]?.result ?? '{}') as JsonObject
  }
}
