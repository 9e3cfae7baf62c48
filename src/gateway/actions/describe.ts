import { describeTool } from '../../catalog/describe.ts'
import { qualifiedName } from '../../catalog/names.ts'
import { restoreDigits } from '../../protocol/digits.ts'
import type { Tool } from '../../protocol/mcp.ts'
import { type Answer, type Caller, textAnswer } from '../answer.ts'
import type { Context } from '../context.ts'
import { lookUp, type ToolName } from '../lookup.ts'
import type { ServerRegistry } from '../registry.ts'

/** The start of any line but the first that begins as a hit does. */
const LIKE_A_HIT = /\n(?=[^\S\n]*[\w-]{1,32}(?:__[\w-]|:[\w-]{1,64}\())/g

export async function describe(context: Context, request: ToolName, { signal }: Caller): Promise<Answer> {
  const { backend, tool } = await lookUp(context, request, { signal })
  const name = shownName(context.registry, backend.name, tool)
  const text = restoreDigits(describeTool(name, tool)).replace(LIKE_A_HIT, '\n> ')
  return textAnswer(text, { ...tool, name, server: backend.name, tool: tool.name })
}

/**
 * The name to pass as `tool`. It is `server:tool` where `server__tool` could be read as another server's:
 * the tool `b__c` of `a` must not pass for the tool `c` of `a__b`.
 */
export function shownName({ backends }: ServerRegistry, server: string, tool: Tool): string {
  const name = qualifiedName(server, tool.name)
  const isContested = backends.some(
    (other) =>
      other.name !== server &&
      name.startsWith(`${other.name}__`) &&
      (other.name.length > server.length || other.catalog?.byName.has(name.slice(other.name.length + 2))),
  )
  return isContested ? `${server}:${name.slice(server.length + 2)}` : name
}
