import { type Caller, isNotice } from '../gateway/answer.ts'
import type { Gateway } from '../gateway/gateway.ts'
import { joinTexts } from '../gateway/plain-content.ts'
import { parseRequest } from '../gateway/request.ts'
import { type ContentBlock, textBlock, textOf } from '../protocol/mcp.ts'
import { messageOf } from '../support/errors.ts'
import { handlersFor } from './client-handlers.ts'
import type { DshContext, Execution } from './compat/host.ts'
import { exactArguments } from './exact-arguments.ts'
import { callForScript, callUnderPolicy } from './policy.ts'
import { type Presented, presentedTool, shapeOf, toValue } from './presentation.ts'

export function registerGatewayTool(ctx: DshContext, gateway: Gateway): void {
  const shape = { ...shapeOf(gateway.definition), isConcurrencySafe: runsNoTool }
  ctx.tools.register(
    presentedTool(shape, (args, execution) =>
      answer(ctx, gateway, exactArguments(args, execution), execution),
    ),
  )
}

/** Keeps DSH's registrations in step with the tools that `directTools` promotes. */
export function registerDirectTools(ctx: DshContext, gateway: Gateway): void {
  const registered = new Map<string, { json: string; unregister(): void }>()
  const sync = (): void => {
    const wanted = new Map(gateway.directTools.list().map((direct) => [direct.name, direct]))
    for (const [name, { json, unregister }] of registered) {
      if (JSON.stringify(wanted.get(name)?.tool) === json) continue
      unregister()
      registered.delete(name)
    }
    for (const { name, server, tool } of wanted.values()) {
      if (registered.has(name)) continue
      const definition = presentedTool(shapeOf({ ...tool, name }), (args, execution) =>
        answer(ctx, gateway, { server, tool: tool.name, args: exactArguments(args, execution) }, execution),
      )
      try {
        registered.set(name, { json: JSON.stringify(tool), unregister: ctx.tools.register(definition) })
      } catch (error) {
        gateway.host.log(`${name} stays reachable through mcp only: ${messageOf(error)}`)
      }
    }
  }
  gateway.directTools.onChange = sync
  sync()
}

async function answer(
  ctx: DshContext,
  gateway: Gateway,
  input: unknown,
  execution: Execution,
): Promise<Presented> {
  let called: Presented | undefined
  let notices: ContentBlock[] = []
  let count = 0
  const caller: Caller = {
    identity: execution.agent ?? ctx.root,
    signal: execution.signal,
    handlers: handlersFor(ctx, execution.agent),
    async authorize(call, run) {
      if (call.isInScript) return callForScript(ctx, execution, call, run, `mcp${++count}`)
      called = await callUnderPolicy(ctx, execution, call, async (args, signal) => {
        const result = await run(args, signal)
        notices = result.content.filter(isNotice)
        return result
      })
      return { content: called.content }
    },
  }
  const { result, data, paged } = await gateway.handle(input, caller)
  // A program gets the value whole, but may show this content to the model.
  const guarded = paged ? result.content : gateway.guard.apply(result.content)
  // Our notices came back from DSH's rules as the end of one text, which is the part that a cut takes.
  const content = joinTexts(guarded === result.content ? guarded : [...guarded, ...notices])
  if (result.isError) throw new Error(textOf(content))
  return {
    value: called ? called.value : toValue({ content: result.content, structuredContent: data }),
    content: content.length > 0 ? content : [textBlock('(no output)')],
  }
}

/** Calls run one at a time, as the native client's do. */
function runsNoTool(args: unknown): boolean {
  try {
    return !['call', 'read', 'prompt', 'script'].includes(parseRequest(args).action)
  } catch {
    return true
  }
}
