import type { Tool } from '../../wire/mcp.ts'
import { type Field, serverFields, toolFields } from './fields.ts'
import type { Lexicon } from './lexicon.ts'
import { type Posting, PostingTable } from './postings.ts'
import type { SearchableServer } from './types.ts'
import { WEIGHTS } from './weights.ts'

export interface Entry {
  server: string
  tool: Tool
  /** The terms of the tool's own name. */
  name: Posting[]
}

interface IndexedField {
  postings: Posting[]
  /** What each occurrence adds. */
  count: number
}

/** An inverted index over every tool, with BM25F field weights. */
export class Corpus {
  readonly entries: Entry[] = []
  /** For each of `entries`, the position of its server. */
  readonly serverIds: number[] = []
  readonly serverCount: number
  readonly postings: ReadonlyMap<string, Posting>

  constructor(servers: readonly SearchableServer[], lexicon: Lexicon) {
    const table = new PostingTable(lexicon)
    this.postings = table.byTerm
    this.serverCount = servers.length
    servers.forEach((server, serverId) => {
      const shared = serverFields(server).map((field) => indexField(field, table))
      for (const tool of server.tools) {
        const own = toolFields(tool, server).map((field) => indexField(field, table))
        for (const field of own) record(field, this.entries.length)
        for (const field of shared) record(field, this.entries.length)
        this.serverIds.push(serverId)
        this.entries.push({ server: server.name, tool, name: own[0]?.postings ?? [] })
      }
    })
  }

  /** BM25's inverse document frequency, for a term that `toolCount` tools contain. */
  rarity(toolCount: number): number {
    const total = this.entries.length
    // The extra tools keep a term worth something in a catalog so small that all of it has the term.
    return Math.log(1 + (total - Math.min(total, toolCount) + 2) / (toolCount + 0.5))
  }
}

/** From 0 to 1: each further occurrence of a term adds less. */
export function impact(count: number): number {
  return count / (count + WEIGHTS.saturation)
}

function indexField({ text, weight, usualLength, isName }: Field, table: PostingTable): IndexedField {
  const postings = isName ? table.ofName(text) : table.ofText(text)
  const length = Math.max(0.5, postings.length / usualLength)
  return { postings, count: weight / (1 - WEIGHTS.lengthPenalty + WEIGHTS.lengthPenalty * length) }
}

function record({ postings, count }: IndexedField, tool: number): void {
  for (const { tools, counts } of postings) {
    const last = tools.length - 1
    if (last >= 0 && tools[last] === tool) counts[last] = (counts[last] ?? 0) + count
    else {
      tools.push(tool)
      counts.push(count)
    }
  }
}
