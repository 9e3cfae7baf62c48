import type { Catalog } from '../catalog/catalog.ts'
import type { SearchData } from '../gateway/actions/search.ts'
import type { DirectTool } from '../gateway/direct-tools.ts'
import type { Gateway } from '../gateway/gateway.ts'
import { type Tool, textOf } from '../protocol/mcp.ts'
import { sum } from './cost.ts'
import { type Size, sizeOfText, sizeOfTools } from './size.ts'

const SAMPLES_PER_SERVER = 10

/** The average search for a tool of one server. */
export interface SearchCost {
  /** The share of the server's tools that take a search, from 0 to 1. */
  share: number
  answer: Size
  /** What stays in later requests: the call, its answer, and the tools that it promoted. */
  carriedTokens: number
}

/** Really searches for a spread of a server's tools. `direct` is what the model has without a search. */
export async function sampleSearches(
  gateway: Gateway,
  { name, tools }: Catalog,
  direct: readonly DirectTool[],
): Promise<SearchCost> {
  const given = new Set(direct.flatMap(({ server, tool }) => (server === name ? tool.name : [])))
  const hidden = tools.filter((tool) => !given.has(tool.name))
  const step = Math.ceil(hidden.length / SAMPLES_PER_SERVER)
  const samples: Sample[] = []
  for (const tool of hidden.filter((_, at) => at % step === 0))
    samples.push(await searchFor(gateway, tool, direct))
  const mean = (field: keyof Sample): number => sum(samples.map((one) => one[field])) / (samples.length || 1)
  return {
    share: hidden.length / (tools.length || 1),
    answer: { bytes: mean('bytes'), tokens: mean('tokens') },
    carriedTokens: mean('carriedTokens'),
  }
}

type Sample = Size & { carriedTokens: number }

async function searchFor(gateway: Gateway, tool: Tool, direct: readonly DirectTool[]): Promise<Sample> {
  // A model knows what it wants done, but not the tool's exact name.
  const words = tool.name.replace(/([a-z])([A-Z])/g, '$1 $2').replace(/[^\p{L}\p{N}]+/gu, ' ')
  const input = { search: words.trim().toLowerCase() || tool.name }
  const { result, data } = await gateway.handle(input, { identity: gateway })
  if (result.isError) throw new Error(`a search failed: ${textOf(result.content)}`)
  const answer = sizeOfText(textOf(gateway.guard.apply(result.content)))
  const call = sizeOfText(JSON.stringify({ name: gateway.definition.name, arguments: input }))
  const promoted = gateway.directTools
    .list()
    .filter((one) =>
      (data as SearchData).hits.some((hit) => hit.server === one.server && hit.tool === one.tool.name),
    )
    .filter((one) => !direct.some(({ name }) => name === one.name))
  return { ...answer, carriedTokens: call.tokens + answer.tokens + sizeOfTools(promoted).tokens }
}
