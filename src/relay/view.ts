import { readCatalog, type Shelf } from '../catalog/store.ts'
import { asText, isObject, type JsonObject } from '../support/json.ts'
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
  /** The known answers that an earlier launch or account gave. They serve only to tell what has changed. */
  readonly outdated = new Set<string>()

  /** `params` is what each request of this view must carry. */
  constructor(
    readonly era: Era,
    readonly variant: string,
    readonly params: JsonObject | undefined,
    public shelf: Shelf,
  ) {
    this.fresh = { ...storedAnswers(shelf) }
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

  /** An empty list that may change is not believed: with no tool to call, nothing would ever wake the server. */
  get awaitsTools(): boolean {
    const { result = '' } = this.known['tools/list'] ?? {}
    const tools = result.includes('"name"') ? undefined : this.capabilities?.tools
    return isObject(tools) && tools.listChanged === true
  }

  /** The catalog, as it is stored. */
  get json(): string {
    return JSON.stringify(this.fresh)
  }

  /** What two launches must share to count as giving one catalog. */
  get listing(): string {
    const lists = LISTS.map((list) => contentsOf(list, this.fresh[list.method]))
    return JSON.stringify([asText(this.#greetingResult().instructions), ...lists])
  }

  /** Takes an answer, or with undefined forgets one. Tells whether the catalog has changed. */
  note(method: string, outcome: Outcome | undefined, isFresh: boolean): boolean {
    this.known[method] = outcome
    this.outdated.delete(method)
    const before = this.fresh[method]
    if (!isFresh || (before?.result === outcome?.result && before?.error === outcome?.error)) return false
    this.fresh[method] = outcome
    return true
  }

  #greetingResult(): JsonObject {
    return JSON.parse(this.known[this.greeting]?.result ?? '{}') as JsonObject
  }
}

/** The hub's sessions share one copy of each catalog. */
const parsed = new Map<string, Answers>()
const MAX_PARSED = 500

function storedAnswers(shelf: Shelf): Answers {
  const json = readCatalog(shelf)?.json ?? '{}'
  const answers = parsed.get(json) ?? (JSON.parse(json) as Answers)
  if (parsed.size >= MAX_PARSED) parsed.clear()
  parsed.set(json, answers)
  return answers
}
