import type { Dictionary } from './dictionary.ts'
import type { Entry, IndexedServer } from './indexer.ts'

/** The tools that contain one term. */
export interface Posting {
  id: number
  /** Positions in `Corpus.entries`, ascending. */
  tools: Int32Array
  /** For each of `tools`, how much it is about the term. */
  impacts: Float32Array
}

/** An inverted index over every tool. */
export class Corpus {
  readonly entries: Entry[] = []
  /** For each of `entries`, the position of its server. */
  readonly serverIds: number[] = []
  readonly serverCount: number
  /** Term ids are below this. */
  readonly termCount: number
  readonly #dictionary: Dictionary
  /** By term id, where its posting starts in the two arrays below. */
  readonly #starts: Int32Array
  readonly #tools: Int32Array
  readonly #impacts: Float32Array

  constructor(servers: readonly IndexedServer[], dictionary: Dictionary) {
    this.#dictionary = dictionary
    this.serverCount = servers.length
    this.termCount = dictionary.terms.length
    this.#starts = startsOf(servers, this.termCount)
    this.#tools = new Int32Array(this.#starts[this.termCount] ?? 0)
    this.#impacts = new Float32Array(this.#tools.length)
    const next = this.#starts.slice()
    for (const [serverId, server] of servers.entries()) this.#add(server, serverId, next)
  }

  /** Where a server's tools start and end in `entries`. Without one, all tools. */
  rangeOf(server: string | undefined): [start: number, end: number] {
    if (server === undefined) return [0, this.entries.length]
    const isItsOwn = (entry: Entry): boolean => entry.server === server
    return [Math.max(0, this.entries.findIndex(isItsOwn)), this.entries.findLastIndex(isItsOwn) + 1]
  }

  has(term: string): boolean {
    return this.toolCount(this.#dictionary.idOf(term)) > 0
  }

  posting(term: string): Posting | undefined {
    const id = this.#dictionary.idOf(term)
    if (id === undefined || this.toolCount(id) === 0) return undefined
    const start = this.#starts[id]
    const end = this.#starts[id + 1]
    return { id, tools: this.#tools.subarray(start, end), impacts: this.#impacts.subarray(start, end) }
  }

  /** Every term that a tool has. */
  terms(): string[] {
    return this.#dictionary.terms.filter((_, id) => this.toolCount(id) > 0)
  }

  /** The dictionary also has the terms of earlier and later catalogs, which no tool here contains. */
  toolCount(id: number | undefined): number {
    if (id === undefined || id >= this.termCount) return 0
    return (this.#starts[id + 1] ?? 0) - (this.#starts[id] ?? 0)
  }

  /** BM25's inverse document frequency, for a term that `toolCount` tools contain. */
  rarity(toolCount: number): number {
    const total = this.entries.length
    // The extra tools keep a term worth something in a catalog so small that all of it has the term.
    return Math.log(1 + (total - Math.min(total, toolCount) + 2) / (toolCount + 0.5))
  }

  #add({ entries, terms, impacts }: IndexedServer, serverId: number, next: Int32Array): void {
    let at = 0
    for (const entry of entries) {
      const tool = this.entries.push(entry) - 1
      this.serverIds.push(serverId)
      for (; at < entry.end; at++) {
        const term = terms[at] ?? 0
        const place = next[term] ?? 0
        next[term] = place + 1
        this.#tools[place] = tool
        this.#impacts[place] = impacts[at] ?? 0
      }
    }
  }
}

function startsOf(servers: readonly IndexedServer[], termCount: number): Int32Array {
  const starts = new Int32Array(termCount + 1)
  for (const { terms } of servers) {
    for (let at = 0; at < terms.length; at++) {
      const after = (terms[at] ?? 0) + 1
      starts[after] = (starts[after] ?? 0) + 1
    }
  }
  for (let id = 1; id <= termCount; id++) starts[id] = (starts[id] ?? 0) + (starts[id - 1] ?? 0)
  return starts
}
