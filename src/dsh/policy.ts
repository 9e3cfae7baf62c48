import { isDeepStrictEqual } from 'node:util'
import { nativeName } from '../catalog/names.ts'
import type { ResolvedCall, RunCall } from '../gateway/answer.ts'
import type { JsonObject } from '../support/json.ts'
import { toPlainValue } from '../wire/digits.ts'
import { isTextBlock, textOf } from '../wire/mcp.ts'
import { registerBriefly } from './brief-registration.ts'
import type { DshContext, Execution, ExecutionResult } from './host.ts'
import { type Presented, present, toValue } from './presentation.ts'

/**
 * Runs a call as a nested call of `mcp__server__tool`, so that every guard, hook and approval written for that
 * name applies. Throws what the model should read when the call is denied or fails.
 */
export async function callUnderPolicy(
  ctx: DshContext,
  outer: Execution,
  { server, tool, args }: ResolvedCall,
  run: RunCall,
): Promise<Presented> {
  const { tools } = ctx
  if (typeof tools.execute !== 'function' || typeof tools.get !== 'function' || outer.token === undefined) {
    throw new Error(
      "This DSH gives lazy-mcp no way to apply the tool's own rules, so nothing ran. Update lazy-mcp.",
    )
  }
  const name = nativeName(server, tool.name)
  const plainArgs = toPlainValue(args)
  let original: Presented | undefined

  const shape = { name, description: tool.description ?? '', parameters: { type: 'object' } }
  const end = registerBriefly(ctx, outer.token, shape, async (given, inner) => {
    const result = await run(isDeepStrictEqual(given, plainArgs) ? args : (given as JsonObject), inner.signal)
    original = await present(ctx, inner, result)
    if (result.isError) throw new Error(textOf(original.content))
    return original
  })
  const { callId, rootCallId, agent, token: parent, signal } = outer
  const result = await tools
    .execute({ callId: `${callId}:mcp`, rootCallId, name, arguments: plainArgs, agent, parent, signal })
    .finally(end)

  for (const context of result.additionalContexts ?? []) outer.deferContext(context)
  if (result.concludesTurn) outer.concludeTurn?.()
  // The content, and not the error's message, is what redaction has been through.
  if (result.isError) throw new Error(textOf(result.content).replace(/^Error: /, '') || 'The call failed.')
  return { content: result.content, value: valueAfterRules(result, original) }
}

/** What a rule removed from the text must not reach the model through a Code Mode value. */
function valueAfterRules(result: ExecutionResult, original: Presented | undefined): unknown {
  const isValueReplaced = !isDeepStrictEqual(result.value, original?.value)
  const isTextKept = textOf(result.content).includes(textOf(original?.content ?? []))
  return isValueReplaced || isTextKept
    ? result.value
    : toValue({ content: result.content.filter(isTextBlock) })
}
