import { matchesTool } from '../catalog/patterns.ts'
import type { ServerConfig } from '../config/types.ts'
import type { Tool } from '../protocol/mcp.ts'
import { nearest } from '../support/suggest.ts'
import { quote } from '../support/text.ts'

/** A warning for each filter that matches no tool, but nearly names one. Others may be there for a later version. */
export function misspeltFilters(config: ServerConfig, tools: readonly Tool[] = []): string[] {
  return (['includeTools', 'excludeTools'] as const).flatMap((field) =>
    config[field].flatMap((pattern) => {
      if (pattern.includes('*') || tools.some(({ name }) => matchesTool([pattern], config.name, name)))
        return []
      const [meant] = nearest(
        pattern,
        tools.map(({ name }) => name),
      )
      return meant
        ? `${field} of server "${config.name}" has ${quote(pattern)}, which matches no tool. Did you mean ${quote(meant)}?`
        : []
    }),
  )
}
