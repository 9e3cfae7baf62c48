// The one record of what a launch offers. Every mode reads and writes it.

import { contentsOf, LISTS, type List, TOOLS } from '../protocol/lists.ts'
import { CHANNEL, type Era } from '../protocol/mcp.ts'
import type { Outcome } from '../protocol/outcome.ts'
import { asText, isObject, type JsonObject } from '../support/json.ts'
import { type CacheKey, readCatalog } from './store.ts'

/** By method, as the server wrote them. Other keys hold our own notes about the server. */
export type Answers = Record<string, Outcome | undefined>

/** The key of a list as it was last seen, where that is not all of what a new process gives. Only a search uses it. */
export function lastSeen({ method }: List): string {
  return `${method}, as last seen`
}

/** The server's discovery answers for one kind of client: an era, a revision and a set of capabilities. */
export class Listing {
  /** What a new process answers. This is what is stored. */
  record: Answers = {}
  /** What the server last answered here. After a tool call it may reflect state that a new process would not have. */
  readonly current: Answers = {}
  /** The current answers that an earlier launch or account gave. They serve only to tell what has changed. */
  readonly outdated = new Set<string>()
  listedAt?: number
  /** Whether it was listed in another folder or environment. It then serves only for the gateway's searches. */
  isBorrowed = false

  /** `params` is what each of its requests must carry. */
  constructor(
    readonly era: Era,
    readonly variant: string,
    public params: JsonObject | undefined,
    public key: CacheKey,
  ) {
    this.load()
  }

  /** The method whose result holds the server's capabilities. */
  get greeting(): string {
    return this.era === 'legacy' ? 'initialize' : 'server/discover'
  }

  get greetingResult(): JsonObject {
    return JSON.parse(this.current[this.greeting]?.result ?? '{}') as JsonObject
  }

  /** Undefined until the server has said. */
  get capabilities(): JsonObject | undefined {
    const { capabilities } = this.greetingResult
    return isObject(capabilities) ? capabilities : undefined
  }

  get isListed(): boolean {
    return this.record[TOOLS.method] !== undefined
  }

  /** An empty list is never trusted: with no tool to call, nothing would ever wake the server. */
  get lacksTools(): boolean {
    return !this.current[TOOLS.method]?.result?.includes('"name"') && Boolean(this.capabilities?.tools)
  }

  /** Whether it pushes messages for the model, as a channel of Claude Code's does. */
  get speaksFirst(): boolean {
    const { experimental } = this.capabilities ?? {}
    return isObject(experimental) && CHANNEL in experimental
  }

  /** The lists that the server advertises, or has answered before. Some have tools and do not say so. */
  get lists(): List[] {
    const { capabilities } = this
    return LISTS.filter(
      ({ kind, method }) => kind === 'tools' || capabilities?.[kind] || this.current[method]?.result,
    )
  }

  /** What two launches must share to count as giving one catalog. */
  get digest(): string {
    const lists = LISTS.map((list) => contentsOf(list, this.record[list.method]))
    return JSON.stringify([asText(this.greetingResult.instructions), ...lists])
  }

  announcesChanges(kind: string): boolean {
    const capability = this.capabilities?.[kind]
    return isObject(capability) && capability.listChanged === true
  }

  /** Takes what is on disk, which another session or process may have stored meanwhile. */
  load(stored = readCatalog(this.key)): void {
    this.record = { ...(stored && parseShared(stored.json)), ...withoutGaps(this.record) }
    this.listedAt ??= stored?.savedAt
    for (const [method, outcome] of Object.entries(this.record)) this.current[method] ??= outcome
  }

  /** The launch or its account has changed. */
  invalidate(key: CacheKey): void {
    for (const method of Object.keys(this.current)) this.outdated.add(method)
    this.key = key
    this.isBorrowed = false
    this.record = {}
    this.listedAt = undefined
    this.load()
  }
}

function withoutGaps(answers: Answers): Answers {
  return Object.fromEntries(Object.entries(answers).filter(([, outcome]) => outcome))
}

/** The hub's sessions share one copy of each catalog. */
const parsed = new Map<string, Answers>()
const MAX_PARSED = 500

function parseShared(json: string): Answers {
  const answers = parsed.get(json) ?? (JSON.parse(json) as Answers)
  if (parsed.size >= MAX_PARSED) parsed.clear()
  parsed.set(json, answers)
  return answers
}
