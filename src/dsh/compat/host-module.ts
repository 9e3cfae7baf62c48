import type { DshContext } from './host.ts'

/**
 * A module of DSH, or nothing where this version lacks it. DSH's loader finds the copy that DSH runs, where an
 * import of ours might find a stale one.
 */
export async function importFromHost<Module>(ctx: DshContext, name: string): Promise<Partial<Module>> {
  const importing = ctx.fiber?.entry?.parent.tree.import(name)
  return (await importing?.catch(() => undefined)) ?? {}
}
