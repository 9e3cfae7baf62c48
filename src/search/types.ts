import type { Tool } from '../protocol/mcp.ts'

export type { SearchableServer } from '../catalog/catalog.ts'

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
