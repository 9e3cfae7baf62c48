import { whyReadOnly } from '../config-edit/apply.ts'
import { commit } from './commit.ts'
import type { AdoptOptions, Plan } from './plan.ts'
import { planRun } from './plan-run.ts'

/** Plans a run, and with `write` carries it out. `backups` is absent for a preview. */
export async function runAdopt(options: AdoptOptions): Promise<{ plan: Plan; backups?: string[] }> {
  const plan = await planRun(options)
  if (options.write) return { plan, backups: await commit(plan) }
  for (const { file } of plan.changedDrafts()) {
    const fault = whyReadOnly(file)
    if (fault) plan.warnings.add(fault)
  }
  return { plan }
}
