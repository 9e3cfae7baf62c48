import { NATIVE_CLIENT } from '../config/dsh-names.ts'
import { isObject, type JsonObject } from '../support/json.ts'
import type { DshContext, LoaderEntry } from './host.ts'

const DEFAULT_CUT_BYTES = 50_000
/** DSH estimates a token at four characters, and none of those is under a byte. */
const BYTES_PER_TOKEN = 4

/** What status says about servers that DSH's own client runs. */
export function nativeRowNotes(ctx: DshContext, ourServers: readonly string[]): string[] {
  const names = configsOf(ctx, NATIVE_CLIENT)
    .map(({ serverName }) => serverName)
    .filter((name) => typeof name === 'string')
  const twice = names.filter((name) => ourServers.includes(name))
  return [
    names.length > 0 &&
      `Native client rows still serve ${names.join(', ')}. They always run, and their tools are in every request.`,
    twice.length > 0 &&
      `${twice.join(', ')} is configured here too. Disable the native row, or it runs twice.`,
  ].filter((note) => note !== false)
}

/** The size past which DSH cuts a result itself, and offers only a file. */
export function hostCutBytes(ctx: DshContext): number {
  const { maxInlineBytes, maxInlineTokens } = configsOf(ctx, '@deepseek-ai/dsh-spill-policy')[0] ?? {}
  if (typeof maxInlineTokens === 'number') return maxInlineTokens * BYTES_PER_TOKEN
  return typeof maxInlineBytes === 'number' ? maxInlineBytes : DEFAULT_CUT_BYTES
}

/** A row's config, with its `!!js` values evaluated once it has been applied. */
export function configOf({ fiber, options }: LoaderEntry): unknown {
  return fiber?.effectiveConfig ?? fiber?.config ?? options.config
}

function configsOf(ctx: DshContext, module: string): JsonObject[] {
  return [...(ctx.get('loader')?.entries() ?? [])]
    .filter((entry) => entry.options.name === module && !entry.disabled)
    .map(configOf)
    .filter(isObject)
}
