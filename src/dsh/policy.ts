import { isDeepStrictEqual } from 'node:util'
import { nativeName } from '../catalog/names.ts'
import type { ResolvedCall, RunCall } from '../gateway/answer.ts'
import { READ_RESOURCE } from '../gateway/pseudo-tools.ts'
import { toPlainValue } from '../protocol/digits.ts'
import { type ContentBlock, isTextBlock, type ToolResult, textOf } from '../protocol/mcp.ts'
import type { JsonObject } from '../support/json.ts'
import type { DshContext, Execution, ExecutionResult } from './compat/host.ts'
import { callNested } from './compat/nested-call.ts'
import {
  type Body,
  type Presented,
  present,
  presentedTool,
  type Shape,
  shapeOf,
  toValue,
} from './presentation.ts'

/**
 * Runs a call as a nested call of `mcp__server__tool`, so that every guard, hook and approval written for that
 * name applies. Throws what the model should read when the call is denied or fails. `label` tells it from its siblings.
 */
export function callUnderPolicy(
  ctx: DshContext,
  outer: Execution,
  { server, tool, args }: ResolvedCall,
  run: RunCall,
  label = 'mcp',
): Promise<Presented> {
  const plainArgs = toPlainValue(args)
  const schema = shapeOf({ ...tool, name: nativeName(server, tool.name) })
  const body: Body = async (given, inner) => {
    const result = await run(isDeepStrictEqual(given, plainArgs) ? args : (given as JsonObject), inner.signal)
    const presented = await present(ctx, inner, result)
    if (result.isError) throw new Error(textOf(presented.content))
    return presented
  }
  if (tool !== READ_RESOURCE || !ctx.get('mcpResources'))
    return callAs(ctx, outer, schema, plainArgs, body, label)
  // This DSH reads every native server's resources through one tool, so rules are written for that too.
  const shared = { ...schema, name: 'read_mcp_resource', parameters: { type: 'object' } }
  return callAs(ctx, outer, shared, { server, uri: args.uri }, (_given, middle) =>
    callAs(ctx, middle, schema, plainArgs, body),
  )
}

/** Runs `body` as the named tool, and gives what DSH's rules leave of its result. */
async function callAs(
  ctx: DshContext,
  outer: Execution,
  schema: Shape,
  args: unknown,
  body: Body,
  label = 'mcp',
): Promise<Presented> {
  let original: Presented | undefined
  const { callId, rootCallId, agent, token: parent, signal } = outer
  const result = await callNested(
    ctx,
    {
      callId: `${callId}:${label}`,
      rootCallId,
      name: schema.name,
      schema,
      arguments: args,
      agent,
      parent,
      signal,
    },
    // The server is the judge of its arguments, and DSH must not refuse a tool for its schema.
    presentedTool({ ...schema, parameters: { type: 'object' } }, async (given, inner) => {
      original = await body(given, inner)
      return original
    }),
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

/** What a rule removed from the content, be it text or an image, must not reach the model through a Code Mode value. */
function valueAfterRules(result: ExecutionResult, original: Presented | undefined): unknown {
  const { content: before = [], value } = original ?? {}
  const isValueReplaced = !isDeepStrictEqual(result.value, value)
  const isKept = (block: ContentBlock): boolean =>
    isTextBlock(block) || result.content.some((left) => isDeepStrictEqual(left, block))
  const isWhole = textOf(result.content).includes(textOf(before)) && before.every(isKept)
  if (!isValueReplaced) return isWhole ? result.value : toValue({ content: result.content })
  // The native client shows no structure, so a rule that replaces the value may have redacted only its text.
  const { structuredContent, ...rest } = Object(result.value)
  return isDeepStrictEqual(structuredContent, Object(value).structuredContent) ? rest : result.value
}

/** What the rules have left of a result, for a script. A structure that they left alone keeps its long integers. */
export async function callForScript(
  ctx: DshContext,
  outer: Execution,
  call: ResolvedCall,
  run: RunCall,
  label: string,
): Promise<ToolResult> {
  let exact: unknown
  const watched: RunCall = async (args, signal) => {
    const result = await run(args, signal)
    exact = result.structuredContent
    return result
  }
  const left = (await callUnderPolicy(ctx, outer, call, watched, label)).value as ToolResult
  const isSame = exact !== undefined && isDeepStrictEqual(left.structuredContent, toPlainValue(exact))
  return isSame ? { ...left, structuredContent: exact } : left
}
