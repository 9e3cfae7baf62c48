import type { Tool } from '../../wire/mcp.ts'
import { type Field, nameField, serverFields, toolFields } from './fields.ts'
import type { Lexicon } from './lexicon.ts'
import type { Analyzer } from './text/analyzer.ts'
import { splitCompound } from './text/spelling.ts'
import { STOP_WORDS } from './text/word-lists.ts'
import type { SearchableServer } from './types.ts'
import { WEIGHTS } from './weights.ts'

export interface Entry {
  server: string
  serverId: number
  tool: Tool
  /** The terms of the tool's own name. */
  name: Posting[]
}

/** The tools that contain one term. */
export interface Posting {
  id: number
  /** Positions in `Corpus.entries`, ascending. */
  tools: number[]
  /** For each of `tools`, the weighted count of the term; see `impact`. */
  counts: number[]
}

type Counted = [posting: Posting, count: number]

/** An inverted index over every tool, with BM25F field weights. */
export class Corpus {
  readonly entries: Entry[] = []
  readonly postings = new Map<string, Posting>()
  readonly serverSizes: number[]
  readonly #lexicon: Lexicon
  readonly #analyzer: Analyzer

  constructor(servers: readonly SearchableServer[], lexicon: Lexicon, analyzer: Analyzer) {
    this.#lexicon = lexicon
    this.#analyzer = analyzer
    this.serverSizes = servers.map((server) => server.tools.length)
    servers.forEach((server, serverId) => {
      const shared = serverFields(server).flatMap((field, at) => this.#count(field, at === 0))
      for (const tool of server.tools) {
        const id = this.entries.length
        const name = this.#count(nameField(tool), true)
        for (const [posting, count] of name) record(posting, id, count)
        for (const [posting, count] of shared) record(posting, id, count)
        for (const field of toolFields(tool, server)) {
          const postings = this.#postingsOf(this.#analyzer.terms(field.text))
          const count = countOf(field, postings.length)
          for (const posting of postings) record(posting, id, count)
        }
        this.entries.push({ server: server.name, serverId, tool, name: name.map(([posting]) => posting) })
      }
    })
  }

  /** BM25's inverse document frequency, for a term that `toolCount` tools contain. */
  rarity(toolCount: number): number {
    const total = this.entries.length
    // The extra tools keep a term worth something in a catalog so small that all of it has the term.
    return Math.log(1 + (total - Math.min(total, toolCount) + 2) / (toolCount + 0.5))
  }

  /** Names often run words together, as in `webfetch`. */
  #count(field: Field, isName: boolean): Counted[] {
    let terms = this.#analyzer.terms(field.text)
    if (isName) {
      const isKnown = (term: string): boolean => this.#lexicon.has(term)
      terms = terms.flatMap((term) => (isKnown(term) ? term : [term, ...splitCompound(term, isKnown)]))
    }
    const postings = this.#postingsOf(terms)
    return postings.map((posting) => [posting, countOf(field, postings.length)])
  }

  #postingsOf(terms: readonly string[]): Posting[] {
    const postings: Posting[] = []
    terms.forEach((term, at) => {
      if (!STOP_WORDS.has(term)) postings.push(this.#posting(term))
      const phrase = this.#lexicon.phraseAt(terms, at)
      if (phrase !== undefined) postings.push(this.#posting(phrase))
    })
    return postings
  }

  #posting(term: string): Posting {
    let posting = this.postings.get(term)
    if (!posting) {
      posting = { id: this.postings.size, tools: [], counts: [] }
      this.postings.set(term, posting)
    }
    return posting
  }
}

/** From 0 to 1: each further occurrence of a term adds less. */
export function impact(count: number): number {
  return count / (count + WEIGHTS.saturation)
}

function countOf({ weight, usualLength }: Field, length: number): number {
  return weight / (1 - WEIGHTS.lengthPenalty + WEIGHTS.lengthPenalty * Math.max(0.5, length / usualLength))
}

function record({ tools, counts }: Posting, tool: number, count: number): void {
  const last = tools.length - 1
  if (last >= 0 && tools[last] === tool) counts[last] = (counts[last] ?? 0) + count
  else {
    tools.push(tool)
    counts.push(count)
  }
}
