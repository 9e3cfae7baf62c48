import { basename, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import type { AdoptOptions } from '../plan.ts'
import { summary, textReport } from '../report.ts'
import { runAdopt } from '../run.ts'

/** Runs adopt for the profile inside DSH's own process, since there may be no Node to start. */
export async function adoptFromHost(
  profileUrl: string,
  options: Pick<AdoptOptions, 'write' | 'undo' | 'dshCommand'>,
): Promise<{ failed: boolean; text: string }> {
  const folder = fileURLToPath(profileUrl)
  const { plan, backups } = await runAdopt({
    ...options,
    client: 'dsh',
    profile: basename(folder),
    dshHome: resolve(folder, '../..'),
  })
  // DSH shows only the first line until the row is opened.
  const text = `${summary(plan, backups)}\n\n${textReport(plan, backups)}`
  return { failed: plan.outcomes.some(({ blocks }) => blocks), text }
}
