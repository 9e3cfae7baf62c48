import { type ClientQuirks, limitsFor } from '../clients/quirks.ts'
import { type Caller, isNotice } from '../gateway/answer.ts'
import type { Gateway } from '../gateway/gateway.ts'
import { OutputGuard } from '../gateway/output-guard.ts'
import { joinTexts, withStructureInWords } from '../gateway/plain-content.ts'
import { stringifyExact } from '../protocol/digits.ts'
import type { Era, ToolResult } from '../protocol/mcp.ts'
import { META } from '../protocol/modern.ts'
import { isObject } from '../support/json.ts'

/** Answers one use of the `mcp` tool, in a form that this client passes on to its model whole. */
export async function useTool(
  gateway: Gateway,
  input: unknown,
  caller: Caller,
  era: Era,
  quirks: ClientQuirks,
): Promise<ToolResult> {
  const guard = new OutputGuard(limitsFor(quirks, gateway.config.outputGuard), gateway.guard)
  const { result, paged } = await gateway.handle(input, caller, guard)
  const { structuredContent, _meta } = result
  const dropsStructure =
    structuredContent !== undefined &&
    // The legacy era has no place for a structure that is not an object.
    ((era === 'legacy' && !isObject(structuredContent)) ||
      (quirks.hidesText && result.content.some(isNotice)) ||
      !guard.keepsWhole(stringifyExact(structuredContent)))
  const whole = dropsStructure || result.content.length === 0 ? withStructureInWords(result) : result.content
  const content = paged ? whole : guard.apply(whole, structuredContent)
  return {
    ...result,
    content: quirks.keepsOneBlock && content.some(isNotice) ? joinTexts(content) : content,
    structuredContent: dropsStructure ? undefined : structuredContent,
    _meta: isObject(_meta) ? { ..._meta, [META.server]: undefined } : _meta,
  }
}
