import type { Gateway } from '../../gateway/gateway.ts'
import { restartServer } from '../../gateway/restart.ts'
import { PRODUCT } from '../../support/product.ts'
import { plural } from '../../support/text.ts'
import { type Entry, phaseOf, type Root, rootOf } from '../compat/cordis.ts'
import type { DshContext, Execution } from '../compat/host.ts'
import { moduleOf } from '../compat/rows.ts'
import { gatewayOf } from '../live-gateway.ts'
import { requireApproval } from './approval.ts'
import type { CallGate } from './call-gate.ts'
import { TOOL_NAME } from './definition.ts'
import { entriesOf } from './entries.ts'
import type { Request, Settings } from './input.ts'
import { betweenLiveEdits } from './live-edits.ts'
import { type Candidate, candidatesOf, isNativeServer, match, serverNameOf } from './match.ts'
import { type Plan, planReload, restartedBy } from './plan.ts'
import { compareTools, isToolOf, nativeTools } from './servers.ts'
import { Swap } from './swap.ts'

export interface Scene {
  ctx: DshContext
  gate: CallGate
  settings: Settings
  execution: Execution
}

const NO_HARD = ' Mode "hard" does not apply to an MCP server: a new process reads its code anew.'

/** Answers one call of the tool. */
export async function reload(request: Request, scene: Scene): Promise<object> {
  const { ctx, gate } = scene
  // In turn, because a row looks disabled while it restarts.
  const found = await gate.inTurn(() =>
    match(request.name, candidatesOf(entriesOf(rootOf(ctx)), runningGateway(ctx))),
  )
  return found.entry
    ? reloadRow(found.entry, request, scene)
    : gate.inTurn(() => reloadGatewayServer(found, request, scene))
}

async function reloadRow(entry: Entry, { mode, dry_run }: Request, scene: Scene): Promise<object> {
  const { gate, settings, execution } = scene
  const root = rootOf(scene.ctx)
  const isNested = gate.calls.callersOf(gate.calls.track(execution)).length > 0
  const makePlan = (): Promise<Plan> => planReload(root, entry, mode, isNested)
  const [module, serverName] = [moduleOf(entry), serverNameOf(entry)]

  const proposal = await gate.inTurn(makePlan)
  const strategy = proposal.code ? 'hard' : 'soft'
  if (dry_run) {
    const wouldReload = { entryId: entry.id, module, phase: phaseOf(entry), serverName }
    return { dryRun: true, wouldReload, strategy, wouldRestart: idsOf(proposal) }
  }
  if (settings.approval && !restartedBy(proposal).every(isNativeServer)) {
    const reason = `Reload ${idsOf(proposal).join(', ')} (${strategy}). This runs plugin code inside DSH, outside the sandbox.`
    await requireApproval(root, execution, reason)
  }

  const carryOut = async (): Promise<object> => {
    // Time has passed, and other reloads may have run.
    const plan = await makePlan()
    const previousPhase = phaseOf(entry)
    const before = isNativeServer(entry) ? nativeTools(root, entry, execution.agent) : undefined
    await swapBehindGate(root, plan, scene)
    const after = before && nativeTools(root, entry, execution.agent)
    const note = after
      ? `The server was respawned, and has ${plural(after.length, 'tool')}.${mode === 'hard' ? NO_HARD : ''}`
      : noteOn(plan)
    const outcome = { previousPhase, phase: phaseOf(entry), strategy, note, serverName }
    const tools = before && after && compareTools(before, after)
    return { reloaded: entry.id, module, ...outcome, restarted: idsOf(plan), tools }
  }
  return gate.inTurn(() => betweenLiveEdits(root, settings.timeoutMs, carryOut))
}

async function swapBehindGate(root: Root, plan: Plan, { gate, settings, execution }: Scene): Promise<void> {
  const entries = restartedBy(plan)
  // DSH does not tell which plugin a tool belongs to, and a guard concerns every call.
  const covers = (tool: string): boolean =>
    entries.some((entry) => !isNativeServer(entry) || isToolOf(serverNameOf(entry), tool))
  const swap = { reload: gate.calls.track(execution), removesRules: plan.ruling.size > 0 }
  await gate.during({ covers, swap, timeoutMs: settings.timeoutMs, signal: execution.signal }, async () => {
    try {
      await new Swap(root, plan, settings.timeoutMs, execution.agent).run()
    } finally {
      for (const entry of plan.ruling) {
        // One that still stands knows the entry from before its first failure.
        if (!gate.objections.get(entry)?.()) gate.objections.set(entry, () => whileDown(root, plan, entry))
      }
    }
  })
}

/** A failed reload must not be a way to get rid of a guard. */
function whileDown(root: Root, { isUp }: Plan, entry: Entry): string | undefined {
  if (isUp(entry) || entry.disabled || !entriesOf(root).includes(entry)) return undefined
  return (
    `${entry.id} has rules for tool calls, and is down since a failed reload. ` +
    `Call ${TOOL_NAME} for it again, or ask the user to repair or disable it.`
  )
}

async function reloadGatewayServer(
  { id, serverName = '' }: Candidate,
  { mode, dry_run }: Request,
  { ctx, gate, settings, execution }: Scene,
): Promise<object> {
  const gateway = gatewayOf(ctx) as Gateway
  const backend = gateway.registry.get(serverName)
  const phase = (): string => SERVER_PHASES[backend.upstream.state]
  const [module, strategy, previousPhase] = [PRODUCT.name, 'soft', phase()]
  if (dry_run) {
    const wouldReload = { entryId: id, module, phase: previousPhase, serverName }
    return { dryRun: true, wouldReload, strategy, wouldRestart: [id] }
  }
  const before = backend.refresh().catalog?.tools ?? []
  const covers = (tool: string): boolean => isToolOf(serverName, tool)
  await gate.during({ covers, timeoutMs: settings.timeoutMs, signal: execution.signal }, () =>
    restartServer(gateway, backend),
  )
  const after = backend.catalog?.tools ?? []
  const what = backend.upstream.run ? 'was restarted' : 'was started, listed and put back to sleep'
  const note = `The server ${what}, and has ${plural(after.length, 'tool')}.${mode === 'hard' ? NO_HARD : ''}`
  const outcome = { previousPhase, phase: phase(), strategy, note, serverName }
  return { reloaded: id, module, ...outcome, restarted: [id], tools: compareTools(before, after) }
}

const SERVER_PHASES = { asleep: 'not-loaded', starting: 'loading', running: 'active', failed: 'failed' }

/** The last gateway outlives its row, for a successor's sake. */
function runningGateway(ctx: DshContext): Gateway | undefined {
  const gateway = gatewayOf(ctx)
  return gateway?.isStopped ? undefined : gateway
}

function noteOn({ code }: Plan): string {
  return code
    ? `The code was loaded again from disk (${plural(code.files.size, 'file')}).`
    : 'The loaded code was applied again. Edits to its files need mode "hard".'
}

function idsOf(plan: Plan): string[] {
  return restartedBy(plan).map(({ id }) => id)
}
