import type { Hit, Ranking, SearchableServer } from './types.ts'

export type { Hit, Ranking, SearchableServer } from './types.ts'

export class SearchIndex {
  readonly #servers: readonly SearchableServer[]

  constructor(servers: readonly SearchableServer[]) {
    this.#servers = servers
  }

  search(query: string, server?: string): Ranking {
    const wanted = words(query.slice(0, 2000))
    const hits: Hit[] = []
    for (const { name, tools, keywords } of this.#servers) {
      if (server !== undefined && name !== server) continue
      for (const tool of tools) {
        const named = words(`${name} ${tool.name} ${keywords?.(tool).join(' ') ?? ''}`)
        const described = words(tool.description ?? '')
        let score = query === tool.name || query === `${name}__${tool.name}` ? 100 : 0
        for (const word of wanted)
          score += (named.includes(word) ? 2 : 0) + (described.includes(word) ? 1 : 0)
        if (score > 0) hits.push({ server: name, tool, score })
      }
    }
    return { hits: hits.sort((a, b) => b.score - a.score), confident: hits.length > 0 }
  }
}

function words(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []
}
