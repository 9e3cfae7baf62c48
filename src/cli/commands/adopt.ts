import type { AdoptOptions } from '../../adopt/plan.ts'
import { jsonReport, textReport } from '../../adopt/report.ts'
import { runAdopt } from '../../adopt/run.ts'
import { print } from '../terminal.ts'

/** Exit codes: 0 done or nothing to do, 1 some servers are blocked, 2 nothing could be done. */
export async function adopt(options: AdoptOptions & { json?: boolean; allowSkip?: boolean }): Promise<void> {
  const { plan, backups } = await runAdopt(options)
  print(options.json ? JSON.stringify(jsonReport(plan, backups), null, 2) : textReport(plan, backups))
  if (!options.allowSkip && plan.outcomes.some(({ blocks }) => blocks)) process.exitCode = 1
}
