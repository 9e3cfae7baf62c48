import type { Tool } from '../../wire/mcp.ts'

export interface SearchableServer {
  name: string
  instructions?: string
  about?: string
  tools: readonly Tool[]
  /** The user's `searchKeywords` for a tool: strong evidence, in any language. */
  keywords?: (tool: Tool) => readonly string[]
}

export interface Hit {
  server: string
  tool: Tool
}

export interface Ranking {
  /** Every hit worth showing, best first. */
  hits: Hit[]
  /** False when even the best hit explains little of the query. */
  confident: boolean
}
