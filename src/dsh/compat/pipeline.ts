import type { DshContext, ExecutionResult, NestedCall, ToolDefinition } from './host.ts'
import { importFromHost } from './host-module.ts'

// After 0.2.1-rc.2, `tools.execute` is a batch of the model's own calls. A nested call goes through this module.
const PIPELINE_MODULE = '@deepseek-ai/dsh-tools/pipeline'

interface Pipeline {
  /** Any other kind than `dispatch` is already an outcome, such as a denial. */
  prepare(call: NestedCall): Promise<{ kind: string; exec: unknown }>
  dispatch(execution: unknown): Promise<unknown>
  complete(execution: unknown, outcome: unknown): Promise<ExecutionResult>
}

interface PipelineModule {
  ToolExecutionPipeline: new (ctx: DshContext, source: { get(): ToolDefinition | undefined }) => Pipeline
}

/** The registry gained this method for the pipeline's sake. */
export function hasPipeline({ tools }: DshContext): boolean {
  return typeof tools.checkGuards === 'function'
}

/** Runs a nested call of a tool that no registry holds. Gives nothing, and runs nothing, without the module. */
export async function callThroughPipeline(
  ctx: DshContext,
  call: NestedCall,
  definition: ToolDefinition,
): Promise<ExecutionResult | undefined> {
  const { ToolExecutionPipeline } = await importFromHost<PipelineModule>(ctx, PIPELINE_MODULE)
  if (!ToolExecutionPipeline) return undefined
  const pipeline = new ToolExecutionPipeline(ctx, {
    get: () => (isPermitted(ctx, call, definition) ? definition : undefined),
  })
  const prepared = await pipeline.prepare(call)
  const outcome = prepared.kind === 'dispatch' ? await pipeline.dispatch(prepared.exec) : prepared
  return pipeline.complete(prepared.exec, outcome)
}

/** DSH applies an agent's restrictions only when it looks up a registered tool, so ours is one for that instant. */
function isPermitted(
  { tools }: DshContext,
  { name, agent }: NestedCall,
  definition: ToolDefinition,
): boolean {
  const find = (tools.registered ?? tools.get).bind(tools)
  const unregister = find(name) || find(name, agent) ? undefined : tools.register(definition)
  try {
    return find(name, agent) !== undefined
  } finally {
    unregister?.()
  }
}
