import { existsSync } from 'node:fs'
import type { ClientName } from '../clients/names.ts'
import { findSources, identifySource } from '../clients/sources.ts'
import { UsageError } from '../support/errors.ts'
import { nearest } from '../support/suggest.ts'
import { quote } from '../support/text.ts'
import { narrowedMode } from './file-modes.ts'
import { planDsh } from './patches/plan-dsh.ts'
import { type AdoptOptions, Plan } from './plan.ts'
import { planSource } from './plan-source.ts'
import { planUndo } from './undo/plan-undo.ts'

/** Reads the files and works out every change. It writes nothing, and runs no server. */
export async function planRun(options: AdoptOptions): Promise<Plan> {
  const { file, undo, profile, dshHome } = options
  const isDsh = profile !== undefined || dshHome !== undefined || (!undo && /\.ya?ml$/i.test(file ?? ''))
  const client = options.client ?? (isDsh ? 'dsh' : undefined)
  if (profile !== undefined && client !== 'dsh')
    throw new UsageError('--profile names a DSH profile. Use it with --client dsh.')
  if (options.config !== undefined && !options.gateway && !undo)
    throw new UsageError(
      "--config says where --gateway moves the servers. Add --gateway, or name a client's file with --file.",
    )
  if (file !== undefined && !existsSync(file)) throw new UsageError(`${file}: there is no such file.`)

  const plan = new Plan({ ...options, client })
  if (undo) planUndo(plan)
  else {
    if (client === 'dsh' || (!client && file === undefined)) await planDsh(plan)
    if (client !== 'dsh') planClients(plan, client as ClientName | undefined)
  }
  refuseUnknownServers(plan)
  for (const { file } of plan.changedDrafts()) {
    const mode = narrowedMode(file, plan.adoptions)
    if (mode)
      plan.warnings.add(
        `${file} gets mode ${mode.toString(8)}, since its new servers come from a private file.`,
      )
  }
  return plan
}

function planClients(plan: Plan, client: ClientName | undefined): void {
  const { file } = plan.options
  for (const source of file === undefined ? findSources(client) : [identifySource(file, client)])
    planSource(plan, source)
}

/** A server that an earlier run moved away is known too, so that the run can be repeated. */
function refuseUnknownServers({ options, seenServers, stored }: Plan): void {
  const known = new Set([...seenServers, ...stored.record.adoptions.map(({ server }) => server)])
  const unknown = options.server?.find((name) => !known.has(name))
  if (unknown === undefined) return
  const [meant] = nearest(unknown, known)
  const hint = meant ? `Did you mean ${meant}?` : 'Run without --server to see them all.'
  throw new UsageError(`No ${options.undo ? 'adopted ' : ''}server is named ${quote(unknown)}. ${hint}`)
}
