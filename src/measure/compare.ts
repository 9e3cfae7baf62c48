import type { DirectTool } from '../gateway/direct-tools.ts'
import type { Gateway } from '../gateway/gateway.ts'
import { addCosts, type Cost, type Start, sum } from './cost.ts'
import { type NamedTools, nativeToolsOf } from './definitions.ts'
import { type SearchCost, sampleSearches } from './searches.ts'
import { type Size, sizeOfTools } from './size.ts'
import { type Part, type Task, type TaskTokens, taskTokensOf } from './task.ts'
import type { Trial } from './trial.ts'

export interface Comparison {
  native: Cost
  lazy: Cost
  /** How many searches a task makes, and the size of the average answer. */
  search: Size & { count: number }
  taskTokens: TaskTokens
  cheaperDirect: boolean
}

export interface ServerComparison extends Comparison {
  name: string
  /** The tools that the filters let through. */
  allowedTools: number
  startsAtLoad: boolean
}

export interface Totals extends Comparison {
  /** Our own process and the `mcp` tool, which `lazy` includes. */
  gateway: Cost
}

/** Sets the servers' native costs against their costs behind `gateway`, which has their catalogs. */
export async function compare(
  gateway: Gateway,
  tried: readonly Trial[],
  own: Start,
  task: Task,
): Promise<{ servers: ServerComparison[]; total: Totals }> {
  const direct = gateway.directTools.list()
  const { definition } = gateway
  const ownCost = costOf([{ name: definition.name, tool: definition }], own)
  const sides: Sides[] = []
  for (const server of tried) {
    const search = await sampleSearches(gateway, server.catalog, direct)
    sides.push(bothSides(server, direct, search, task.searches / tried.length))
  }
  const lazy = addCosts([ownCost, ...sides.map((side) => side.lazy)])
  const whole = { searches: sum(sides.map(({ part }) => part.searches)), lazyTokens: lazy.tokens }

  const servers = sides.map(({ part, ...side }): ServerComparison => {
    const taskTokens = taskTokensOf(part, whole, task)
    return { ...side, taskTokens, cheaperDirect: part.searches > 0 && taskTokens.native < taskTokens.lazy }
  })
  const native = addCosts(servers.map((server) => server.native))
  const perSearch = (value: (side: Sides) => number): number =>
    sum(sides.map((side) => side.part.searches * value(side))) / (whole.searches || 1)
  const carriedTokens = perSearch(({ part }) => part.carriedTokens)
  const taskTokens = taskTokensOf({ ...whole, nativeTokens: native.tokens, carriedTokens }, whole, task)
  const search = {
    count: Number(whole.searches.toFixed(3)),
    bytes: Math.round(perSearch((side) => side.search.bytes)),
    tokens: Math.round(perSearch((side) => side.search.tokens)),
  }
  const cheaperDirect = taskTokens.native < taskTokens.lazy
  // A lone server has to pay for the whole `mcp` tool.
  if (servers.length === 1) for (const server of servers) server.cheaperDirect = cheaperDirect
  return { servers, total: { native, lazy, gateway: ownCost, search, taskTokens, cheaperDirect } }
}

type Sides = Omit<ServerComparison, 'taskTokens' | 'cheaperDirect'> & { part: Part }

function bothSides(server: Trial, direct: readonly DirectTool[], search: SearchCost, lookups: number): Sides {
  const { catalog, atLoad } = server
  const { name } = catalog
  const native = costOf(nativeToolsOf(catalog), server.native)
  const lazy = costOf(
    direct.filter((tool) => tool.server === name),
    atLoad ?? { startMs: 0, memoryBytes: 0 },
  )
  const { share, answer, carriedTokens } = search
  const searches = lookups * share
  return {
    name,
    allowedTools: catalog.tools.length,
    startsAtLoad: atLoad !== undefined,
    native,
    lazy,
    search: {
      count: Number(searches.toFixed(3)),
      bytes: Math.round(answer.bytes),
      tokens: Math.round(answer.tokens),
    },
    part: { nativeTokens: native.tokens, lazyTokens: lazy.tokens, searches, carriedTokens },
  }
}

function costOf(tools: NamedTools, start: Start): Cost {
  return { tools: tools.length, ...sizeOfTools(tools), ...start }
}
