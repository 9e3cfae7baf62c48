import { fileURLToPath } from 'node:url'
import { isObject } from '../../support/json.ts'
import type { DshContext, LoaderEntry } from './host.ts'

const DEFAULT_CUT_BYTES = 50_000
/** DSH estimates a token at four characters, and none of those is under a byte. */
const BYTES_PER_TOKEN = 4
/** Marks a box in which 0.2 keeps a setting that can change without a restart. */
const VOLATILE = Symbol.for('cosmokit.volatile.write')

export function enabledRows(ctx: DshContext): LoaderEntry[] {
  return [...(ctx.get('loader')?.entries() ?? [])].filter(({ disabled }) => !disabled)
}

/** A row's config, with its `!!js` values evaluated once it has been applied. */
export function configOf({ fiber, options }: LoaderEntry): unknown {
  return fiber?.effectiveConfig ?? fiber?.config ?? options.config
}

/** The present value of one part of a config. */
export function unboxed(value: unknown): unknown {
  return isObject(value) && VOLATILE in value ? (value.get as () => unknown)() : value
}

/** A row's module as the user wrote it. From 0.1.5, DSH turns a path into a URL. */
export function moduleOf({ options: { name } }: { options: { name: string } }): string {
  return name.startsWith('file:///') ? fileURLToPath(name) : name
}

/** The size past which DSH cuts a result itself, and offers only a file. */
export function hostCutBytes(ctx: DshContext): number {
  const row = enabledRows(ctx).find(({ options }) => options.name === '@deepseek-ai/dsh-spill-policy')
  const config = row && configOf(row)
  const { maxInlineBytes, maxInlineTokens } = isObject(config) ? config : {}
  if (typeof maxInlineTokens === 'number') return maxInlineTokens * BYTES_PER_TOKEN
  return typeof maxInlineBytes === 'number' ? maxInlineBytes : DEFAULT_CUT_BYTES
}

/** Whether DSH stops its boot, or takes an edit back, when a row fails. The loader of 0.2 goes on without the row. */
export function refusesFailedRows({ fiber }: DshContext): boolean {
  return fiber?.entry?._dispose !== undefined
}
