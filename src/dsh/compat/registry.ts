import type { Root, Tool } from './cordis.ts'
import type { Agent, Execution } from './host.ts'

/** The tools that an agent sees, or without one, the global ones. */
export function registeredTools({ tools }: Root, viewer?: Agent): readonly Tool[] {
  const listed = tools.schemas?.(viewer) ?? (tools.registrations ?? tools).getAll?.(viewer)
  if (listed) return listed
  throw new Error("this DSH does not list a server's tools, so nothing was reloaded. Update lazy-mcp.")
}

/**
 * DSH takes a tool's result hooks when a call arrives, and they may be what redacts the result. This gives a call
 * those of the tool that will now run it, and tells whether it could: after 0.2.1 they are out of our reach.
 */
export function renewResultHooks({ tools }: Root, execution: Execution, tool: Tool | undefined): boolean {
  const { contentFinalizers, contentProjectors } = tools
  contentFinalizers?.set(execution, tool?.finalizeContent?.bind(tool))
  contentProjectors?.set(execution, tool?.projectContent?.bind(tool))
  return Boolean(
    (contentFinalizers || !tool?.finalizeContent) && (contentProjectors || !tool?.projectContent),
  )
}
