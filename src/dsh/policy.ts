import { isDeepStrictEqual } from 'node:util'
import { nativeName } from '../catalog/names.ts'
import type { ResolvedCall, RunCall } from '../gateway/answer.ts'
import { READ_RESOURCE } from '../gateway/stand-ins.ts'
import type { JsonObject } from '../support/json.ts'
import { toPlainValue } from '../wire/digits.ts'
import { isTextBlock, textOf } from '../wire/mcp.ts'
import { callBrieflyRegistered } from './brief-registration.ts'
import type { DshContext, Execution, ExecutionResult, NestedCall } from './host.ts'
import { callThroughPipeline, hasPipeline } from './pipeline.ts'
import { type Body, type Presented, present, presentedTool, type Shape, toValue } from './presentation.ts'

/**
 * Runs a call as a nested call of `mcp__server__tool`, so that every guard, hook and approval written for that
 * name applies. Throws what the model should read when the call is denied or fails.
 */
export function callUnderPolicy(
  ctx: DshContext,
  outer: Execution,
  { server, tool, args }: ResolvedCall,
  run: RunCall,
): Promise<Presented> {
  const plainArgs = toPlainValue(args)
  const called = { name: nativeName(server, tool.name), description: tool.description ?? '', args: plainArgs }
  const body: Body = async (given, inner) => {
    const result = await run(isDeepStrictEqual(given, plainArgs) ? args : (given as JsonObject), inner.signal)
    const presented = await present(ctx, inner, result)
    if (result.isError) throw new Error(textOf(presented.content))
    return presented
  }
  if (tool !== READ_RESOURCE || !ctx.get('mcpResources')) return callAs(ctx, outer, called, body)
  // This DSH reads every native server's resources through one tool, so rules are written for that too.
  const shared = { ...called, name: 'read_mcp_resource', args: { server, uri: args.uri } }
  return callAs(ctx, outer, shared, (_given, middle) => callAs(ctx, middle, called, body))
}

/** Runs `body` as the named tool, and gives what DSH's rules leave of its result. */
async function callAs(
  ctx: DshContext,
  outer: Execution,
  { name, description, args }: { name: string; description: string; args: unknown },
  body: Body,
): Promise<Presented> {
  let original: Presented | undefined
  const { callId, rootCallId, agent, token: parent, signal } = outer
  const result = await dispatch(
    ctx,
    { callId: `${callId}:mcp`, rootCallId, name, arguments: args, agent, parent, signal },
    { name, description, parameters: { type: 'object' } },
    async (given, inner) => {
      original = await body(given, inner)
      return original
    },
  )
  if (!result) {
    throw new Error(
      "This DSH gives lazy-mcp no way to apply the tool's own rules, so nothing ran. Update lazy-mcp.",
    )
  }

  for (const context of result.additionalContexts ?? []) outer.deferContext(context)
  if (result.concludesTurn) outer.concludeTurn?.()
  // The content, and not the error's message, is what redaction has been through.
  if (result.isError) throw new Error(textOf(result.content).replace(/^Error: /, '') || 'The call failed.')
  return { content: result.content, value: valueAfterRules(result, original) }
}

function dispatch(
  ctx: DshContext,
  call: NestedCall,
  shape: Shape,
  body: Body,
): Promise<ExecutionResult | undefined> | undefined {
  if (typeof ctx.tools.get !== 'function' || call.parent === undefined) return undefined
  if (hasPipeline(ctx)) return callThroughPipeline(ctx, call, presentedTool(shape, body))
  return typeof ctx.tools.execute === 'function' ? callBrieflyRegistered(ctx, call, shape, body) : undefined
}

/** What a rule removed from the text must not reach the model through a Code Mode value. */
function valueAfterRules(result: ExecutionResult, original: Presented | undefined): unknown {
  const isValueReplaced = !isDeepStrictEqual(result.value, original?.value)
  const isTextKept = textOf(result.content).includes(textOf(original?.content ?? []))
  return isValueReplaced || isTextKept
    ? result.value
    : toValue({ content: result.content.filter(isTextBlock) })
}
