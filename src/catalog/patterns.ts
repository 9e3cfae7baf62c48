import type { ServerConfig } from '../config/types.ts'
import { qualifiedName } from './names.ts'

/** Whether `includeTools` and `excludeTools` let the tool through. */
export function isAllowed(
  server: Pick<ServerConfig, 'name' | 'includeTools' | 'excludeTools'>,
  tool: string,
): boolean {
  const { name, includeTools, excludeTools } = server
  return (
    (includeTools.length === 0 || matchesTool(includeTools, name, tool)) &&
    !matchesTool(excludeTools, name, tool)
  )
}

/** `*` is the only wildcard and case is ignored. A pattern may be written for any of the tool's names. */
export function matchesTool(patterns: readonly string[], server: string, tool: string): boolean {
  if (patterns.length === 0) return false
  const qualified = qualifiedName(server, tool)
  const names = [tool, qualified, afterPrefix(qualified), `${server}__${tool}`, `mcp__${qualified}`]
  // `mcp*` is about tools, not about the prefix that all of them have in DSH.
  return patterns.some((pattern) =>
    names.slice(0, /^mcp__/i.test(pattern) ? undefined : -1).some((name) => matchesGlob(pattern, name)),
  )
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
