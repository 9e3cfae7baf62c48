// The patterns of `includeTools`, `excludeTools` and the like.
import type { ServerConfig } from '../config/types.ts'
import { nativeName, qualifiedName } from './names.ts'

export type Filters = Pick<ServerConfig, 'name' | 'includeTools' | 'excludeTools'>

export function hasFilters({ includeTools, excludeTools }: Filters): boolean {
  return includeTools.length + excludeTools.length > 0
}

/** Whether `includeTools` and `excludeTools` let the tool through. */
export function isAllowed(server: Filters, tool: string): boolean {
  const { name, includeTools, excludeTools } = server
  return (
    (includeTools.length === 0 || matchesTool(includeTools, name, tool)) &&
    !matchesTool(excludeTools, name, tool)
  )
}

/** To a filter, all of a server's resources are one tool, and so are all its prompts. */
export const FILTERED_AS = { resources: 'read_resource', prompts: 'get_prompt' } as const

/** `*` is the only wildcard and case is ignored. A pattern may be written for any of the tool's names. */
export function matchesTool(patterns: readonly string[], server: string, tool: string): boolean {
  if (patterns.length === 0) return false
  const qualified = qualifiedName(server, tool)
  // Clients replace the characters that their models refuse, and a rule may have been written for that form.
  const own = [tool, tool.replace(/[^\w-]/g, '_'), afterPrefix(qualified)]
  const names = own.flatMap((name) => [name, `${server}__${name}`])
  return patterns.some((pattern) => {
    // Other spellings count only for a pattern that uses them: `mcp*` is not about the prefix that DSH adds.
    const others = /^mcp__/i.test(pattern)
      ? [nativeName(server, tool), ...own.map((name) => `mcp__${server}__${name}`)]
      : [...':/'].flatMap((mark) => (pattern.includes(mark) ? [server + mark + tool] : []))
    return [...names, ...others].some((name) => matchesGlob(pattern, name))
  })
}

function afterPrefix(name: string): string {
  return name.replace(/^.*?__/, '')
}

/** Without a regular expression, so that no pattern can take exponential time. */
function matchesGlob(pattern: string, name: string): boolean {
  const text = name.toLowerCase()
  const [first = '', ...rest] = pattern.toLowerCase().split('*')
  const last = rest.pop()
  if (last === undefined) return text === first
  if (!text.startsWith(first)) return false
  let at = first.length
  for (const part of rest) {
    const found = text.indexOf(part, at)
    if (found < 0) return false
    at = found + part.length
  }
  return text.length - last.length >= at && text.endsWith(last)
}
