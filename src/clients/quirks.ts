import { DEFAULT_OUTPUT_GUARD } from '../config/defaults.ts'
import type { OutputGuardConfig } from '../config/types.ts'
import { asText, isObject, type JsonObject } from '../support/json.ts'

/** What a known client does that the protocol does not say. */
export interface ClientQuirks {
  /** It cuts long text itself, and with it our notice of how to read on. */
  cutsText?: boolean
  /** For some models it drops the middle of any text over about this size, and does not say for which. */
  safeBytes?: number
  /** Its own cut keeps the end of the first block, and no later block. */
  keepsOneBlock?: boolean
  /** Where a result has a structure, the model gets that and none of the text. */
  hidesText?: boolean
  /** Until its model searches for a tool, it shows only the server's `instructions`. */
  hidesTools?: boolean
  /** The `_meta` that exempts a tool from such a search. */
  alwaysShown?: JsonObject
}

/** By the name in `clientInfo`. */
const QUIRKS: [name: RegExp, quirks: ClientQuirks][] = [
  [/^claude-code$/, { cutsText: true, hidesText: true, alwaysShown: { 'anthropic/alwaysLoad': true } }],
  [
    /^codex-mcp-client$/,
    {
      cutsText: true,
      safeBytes: 10_000,
      keepsOneBlock: true,
      hidesText: true,
      hidesTools: true,
    },
  ],
  [/^(?:gemini-cli-mcp-client|opencode)$/, { cutsText: true }],
  [/^Visual Studio Code/, { hidesText: true }],
]

/**
 * With room for notices, this is under each of their cuts: 40,000 characters in Gemini CLI, 10,000 tokens of four
 * bytes in Codex, 50,000 characters in Claude Code, and 50 KiB or 2,000 lines in opencode.
 */
const UNDER_THEIR_CUT = { maxBytes: 38_000, maxLines: 1980 }

export function quirksOf(clientInfo: unknown): ClientQuirks {
  const name = isObject(clientInfo) ? asText(clientInfo.name) : ''
  return QUIRKS.find(([pattern]) => pattern.test(name))?.[1] ?? {}
}

export function hidesText(clientInfo: unknown): boolean {
  return quirksOf(clientInfo).hidesText === true
}

/** A limit above the default stands, since the user who set it may have raised the client's too. */
export function limitsFor(
  { cutsText, safeBytes }: ClientQuirks,
  limits: OutputGuardConfig,
): OutputGuardConfig {
  const lowered = (limit: 'maxBytes' | 'maxLines'): number =>
    limits[limit] > DEFAULT_OUTPUT_GUARD[limit]
      ? limits[limit]
      : Math.min(limits[limit], UNDER_THEIR_CUT[limit])
  return cutsText
    ? { ...limits, maxBytes: lowered('maxBytes'), maxLines: lowered('maxLines'), safeBytes }
    : limits
}
