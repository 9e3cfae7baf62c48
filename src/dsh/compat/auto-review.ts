import { textBlock } from '../../protocol/mcp.ts'
import type { DshContext, ExecutionResult, NestedCall } from './host.ts'

/**
 * The Auto permission preset of 0.2 has a model review each call, and denies a nested call that the session's log
 * does not show. So under that preset ours is logged, in the two events with which Code Mode logs its own.
 */
export async function withReviewRecord(
  ctx: DshContext,
  { agent, callId, rootCallId, name, arguments: args }: NestedCall,
  run: () => Promise<ExecutionResult | undefined>,
): Promise<ExecutionResult | undefined> {
  const session = agent?.session
  if (!session || !isAuto(ctx, session)) return run()
  // The reviewer takes only a call of the model's own as the parent, so one from a program is filed under the program.
  const record = { rootCallId, parentCallId: rootCallId, subCallId: callId, name, arguments: args }
  session.append('tool/ptc-dispatch-start', record)
  let isError = true
  try {
    const result = await run()
    isError = result?.isError ?? true
    return result
  } finally {
    // The result is left out: the rules for `mcp`, and those for the log, have not been through it yet.
    const content = [textBlock('The enclosing call has the result.')]
    session.append('tool/ptc-dispatch', { ...record, isError, content })
  }
}

/** Before 0.2, `current` takes other arguments, and there is no Auto. */
function isAuto(ctx: DshContext, session: object): boolean {
  const presets = ctx.get('permissionPresets')
  return presets?.registerAuto !== undefined && presets.current(session) === 'auto'
}
