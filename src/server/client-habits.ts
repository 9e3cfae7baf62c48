import { parse } from 'valibot'
import { outputGuardSchema } from '../config/schema.ts'
import type { OutputGuardConfig } from '../config/types.ts'
import { asText, isObject, type JsonObject } from '../support/json.ts'

/** What a known client does that the protocol does not say. */
export interface Habits {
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
  /** When the hub declines its `server/discover`, it opens a session. */
  fallsBack?: boolean
}

/** By the name in `clientInfo`. */
const HABITS: [name: RegExp, habits: Habits][] = [
  [
    /^claude-code$/,
    { cutsText: true, hidesText: true, fallsBack: true, alwaysShown: { 'anthropic/alwaysLoad': true } },
  ],
  [
    /^codex-mcp-client$/,
    {
      cutsText: true,
      safeBytes: 10_000,
      keepsOneBlock: true,
      hidesText: true,
      hidesTools: true,
      fallsBack: true,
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
const DEFAULTS = parse(outputGuardSchema, {})

export function habitsOf(clientInfo: unknown): Habits {
  const name = isObject(clientInfo) ? asText(clientInfo.name) : ''
  return HABITS.find(([pattern]) => pattern.test(name))?.[1] ?? {}
}

/** A limit above the default stands, since the user who set it may have raised the client's too. */
export function limitsFor({ cutsText, safeBytes }: Habits, limits: OutputGuardConfig): OutputGuardConfig {
  const lowered = (limit: 'maxBytes' | 'maxLines'): number =>
    limits[limit] > DEFAULTS[limit] ? limits[limit] : Math.min(limits[limit], UNDER_THEIR_CUT[limit])
  return cutsText
    ? { ...limits, maxBytes: lowered('maxBytes'), maxLines: lowered('maxLines'), safeBytes }
    : limits
}
