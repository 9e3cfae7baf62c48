import type { Tool } from '../protocol/mcp.ts'
import { Dictionary } from './dictionary.ts'
import { type Field, isDeprecated, serverFields, toolFields } from './fields.ts'
import type { Lexicon } from './lexicon.ts'
import { keyOf } from './names.ts'
import type { Hit, SearchableServer } from './types.ts'
import { WEIGHTS } from './weights.ts'

/** What can be known of a tool without the rest of the catalog. */
export interface Entry extends Hit {
  /** The terms of the tool's own name. */
  name: number[]
  nameKey: string
  isDeprecated: boolean
  /** Where its terms end in its server's. */
  end: number
}

export interface IndexedServer {
  entries: Entry[]
  /** The distinct terms of each entry in turn. */
  terms: Int32Array
  /** For each of `terms`, how much the tool is about it, from 0 to 1: BM25F without rarity. */
  impacts: Float32Array
}

interface IndexedField {
  terms: number[]
  /** What each occurrence adds. */
  count: number
}

/** Reads each server's text once, so that a change to one server does not cost the reading of all. */
export class Indexer {
  readonly dictionary: Dictionary
  /** The dictionary keeps the words of all these, whether or not they are still in a catalog. */
  toolsRead = 0
  readonly #indexed = new WeakMap<SearchableServer, IndexedServer>()
  /** By term, for the tool that is being read. */
  readonly #counts: number[] = []

  constructor(readonly lexicon: Lexicon) {
    this.dictionary = new Dictionary(lexicon)
  }

  index(server: SearchableServer): IndexedServer {
    const indexed = this.#indexed.get(server) ?? this.#read(server)
    this.#indexed.set(server, indexed)
    return indexed
  }

  #read(server: SearchableServer): IndexedServer {
    const shared = serverFields(server).map((field) => this.#readField(field))
    const terms: number[] = []
    const impacts: number[] = []
    const entries = server.tools.map((tool: Tool) => {
      const own = toolFields(tool, server).map((field) => this.#readField(field))
      this.#weigh([...own, ...shared], terms, impacts)
      return {
        server: server.name,
        tool,
        name: own[0]?.terms.slice() ?? [],
        nameKey: keyOf(tool.name),
        isDeprecated: isDeprecated(tool),
        end: terms.length,
      }
    })
    this.toolsRead += entries.length
    return { entries, terms: new Int32Array(terms), impacts: new Float32Array(impacts) }
  }

  #readField({ text, weight, usualLength, isName }: Field): IndexedField {
    const terms = isName ? this.dictionary.ofName(text) : this.dictionary.ofText(text)
    const length = Math.max(0.5, terms.length / usualLength)
    return { terms, count: weight / (1 - WEIGHTS.lengthPenalty + WEIGHTS.lengthPenalty * length) }
  }

  /** Appends one tool's terms and their impacts. Each further occurrence of a term adds less. */
  #weigh(fields: readonly IndexedField[], terms: number[], impacts: number[]): void {
    const counts = this.#counts
    while (counts.length < this.dictionary.terms.length) counts.push(0)
    for (const field of fields) {
      for (let at = 0; at < field.terms.length; at++) {
        const term = field.terms[at] ?? 0
        if (counts[term] === 0) terms.push(term)
        counts[term] = (counts[term] ?? 0) + field.count
      }
    }
    for (let at = impacts.length; at < terms.length; at++) {
      const term = terms[at] ?? 0
      const count = counts[term] ?? 0
      impacts.push(count / (count + WEIGHTS.saturation))
      counts[term] = 0
    }
  }
}
