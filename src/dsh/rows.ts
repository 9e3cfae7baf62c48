import { NATIVE_CLIENT } from '../config/dsh-names.ts'
import { isObject, type JsonObject } from '../support/json.ts'
import type { DshContext } from './host.ts'

const DEFAULT_CUT_BYTES = 50_000

/** What status says about servers that DSH's own client runs. */
export function nativeRowNotes(ctx: DshContext, ourServers: readonly string[]): string[] {
  const names = configsOf(ctx, NATIVE_CLIENT).map(({ serverName }) => String(serverName))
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
  const limit = configsOf(ctx, '@deepseek-ai/dsh-spill-policy')[0]?.maxInlineBytes
  return typeof limit === 'number' ? limit : DEFAULT_CUT_BYTES
}

function configsOf(ctx: DshContext, module: string): JsonObject[] {
  return [...(ctx.get('loader')?.entries() ?? [])]
    .filter((entry) => entry.options.name === module && !entry.disabled)
    .map((entry) => entry.fiber?.config ?? entry.options.config)
    .filter(isObject)
}
