/** What it takes to have a server running. */
export interface Start {
  startMs: number
  /** Null when it is not known, as for a server reached over HTTP. */
  memoryBytes: number | null
}

/** What something costs before it is used. */
export interface Cost extends Start {
  /** The tool definitions in every request, and their size. */
  tools: number
  bytes: number
  tokens: number
}

export function addCosts(costs: readonly Cost[]): Cost {
  const total = (field: keyof Cost): number => sum(costs.map((cost) => cost[field] ?? 0))
  return {
    tools: total('tools'),
    bytes: total('bytes'),
    tokens: total('tokens'),
    startMs: total('startMs'),
    memoryBytes: costs.every(({ memoryBytes }) => memoryBytes === null) ? null : total('memoryBytes'),
  }
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0)
}
