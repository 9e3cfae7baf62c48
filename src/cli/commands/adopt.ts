import { commit } from '../../adopt/commit.ts'
import { whyReadOnly } from '../../adopt/files/apply.ts'
import type { AdoptOptions } from '../../adopt/plan.ts'
import { planRun } from '../../adopt/plan-run.ts'
import { jsonReport, textReport } from '../../adopt/report.ts'
import { print } from '../terminal.ts'

/** Exit codes: 0 done or nothing to do, 1 some servers are blocked, 2 nothing could be done. */
export async function adopt(options: AdoptOptions & { json?: boolean; allowSkip?: boolean }): Promise<void> {
  const plan = await planRun(options)
  const backups = options.write ? await commit(plan) : undefined
  if (!options.write) {
    for (const { file } of plan.changedDrafts()) {
      const fault = whyReadOnly(file)
      if (fault) plan.warnings.add(fault)
    }
  }
  print(options.json ? JSON.stringify(jsonReport(plan, backups), null, 2) : textReport(plan, backups))
  if (!options.allowSkip && plan.outcomes.some(({ blocks }) => blocks)) process.exitCode = 1
}
