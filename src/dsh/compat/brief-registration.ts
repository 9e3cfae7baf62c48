import type { DshContext, Execution, ExecutionResult, NestedCall, ToolDefinition } from './host.ts'

/**
 * Runs a nested call of a tool that exists only for it. DSH has no hidden tools, so it is registered only for the instants
 * in which DSH looks it up, and never across a wait in which a prompt could be assembled.
 */
export function callBrieflyRegistered(
  ctx: DshContext,
  call: NestedCall,
  tool: ToolDefinition,
): Promise<ExecutionResult> {
  let unregister: (() => void) | undefined
  let ownResult: ExecutionResult | undefined
  const isOurs = (execution: Execution): boolean =>
    execution.parent === call.parent && execution.callId === call.callId
  const hide = (): void => {
    unregister?.()
    unregister = undefined
  }
  const definition = {
    ...tool,
    execute(args: unknown, execution: Execution): Promise<unknown> {
      hide()
      return tool.execute(args, execution)
    },
  }
  const show = (): void => {
    if (!ctx.tools.get(tool.name)) unregister = ctx.tools.register(definition)
  }

  /** Added last, so it runs just before the body, with no wait between. */
  const beforeBody = async (
    execution: Execution,
    next: () => Promise<ExecutionResult>,
  ): Promise<ExecutionResult> => {
    // A native row has the name, and this agent may use it. The call was meant for our server all the same.
    if (ctx.tools.get(tool.name, execution.agent)) {
      const value = await tool.execute(execution.arguments, execution)
      return { isError: false, value, content: tool.output.render(execution.arguments, value) }
    }
    show()
    ownResult = await next().finally(hide)
    return ownResult
  }

  // DSH looks the tool up again to render a result or a value that another plugin has replaced.
  const outermost = { prepend: true }
  const listeners = [
    ctx.on('tools/execute', (execution, next) => (isOurs(execution) ? beforeBody(execution, next) : next())),
    ctx.on(
      'tools/execute',
      async (execution, next) => {
        const result = await next()
        if (isOurs(execution) && result !== ownResult) show()
        return result
      },
      outermost,
    ),
    ctx.on(
      'tools/post-execute',
      async (execution, _result, next) => {
        if (!isOurs(execution)) return next()
        hide()
        const decision = await next()
        if ('value' in decision) show()
        return decision
      },
      outermost,
    ),
  ]
  return ctx.tools.execute(call).finally(() => {
    hide()
    for (const remove of listeners) remove()
  })
}
