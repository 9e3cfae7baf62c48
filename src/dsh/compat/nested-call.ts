import { withReviewRecord } from './auto-review.ts'
import { callBrieflyRegistered } from './brief-registration.ts'
import type { DshContext, ExecutionResult, NestedCall, ToolDefinition } from './host.ts'
import { callThroughPipeline, hasPipeline } from './pipeline.ts'

/** Runs a tool that no registry holds, under DSH's rules. Gives nothing, and runs nothing, where DSH has no way to. */
export async function callNested(
  ctx: DshContext,
  call: NestedCall,
  definition: ToolDefinition,
): Promise<ExecutionResult | undefined> {
  const { get, execute } = ctx.tools
  if (typeof get !== 'function' || typeof execute !== 'function' || call.parent === undefined)
    return undefined
  const run = hasPipeline(ctx) ? callThroughPipeline : callBrieflyRegistered
  return withReviewRecord(ctx, call, () => run(ctx, call, definition))
}
