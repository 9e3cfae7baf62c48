import type { Config, ServerConfig } from '../config/types.ts'
import type { GatewayHost } from '../gateway/context.ts'
import { Gateway } from '../gateway/gateway.ts'
import { messageOf } from '../support/errors.ts'
import { makeTemporaryFolder } from '../support/temporary-folder.ts'
import { finishesWithin } from '../support/time.ts'
import { neverKeepUnsaved } from '../transport/auth/unsaved.ts'
import { bounded } from './bounded.ts'
import type { ServerComparison, Totals } from './compare.ts'
import { tryOwnProcess } from './own-process.ts'
import type { Task } from './task.ts'
import { type Trial, Trials } from './trial.ts'

/** Servers start one by one, so that none slows another. After this long, a start gives up its turn. */
const TURN_MS = 5000

export interface MeasureOptions {
  host: GatewayHost
  task: Task
  /** Takes the place of each server's own limits on starting. */
  timeoutMs?: number
  /** The script of the `lazy-mcp` command. */
  program: string
  onStep(step: string): void
}

interface Failure {
  name: string
  /** Reads on from the name. */
  error: string
}

export interface Measurement {
  tokenizer: string
  task: Task
  servers: ServerComparison[]
  /** Null when no server could be measured. */
  total: Totals | null
  failed: Failure[]
}

/** What a set of servers costs with and without us. It leaves no process, and does not touch the user's cache. */
export async function measureServers(config: Config, options: MeasureOptions): Promise<Measurement> {
  neverKeepUnsaved()
  const folder = makeTemporaryFolder()
  const host = { ...options.host, cacheFolder: folder.path }
  const trials = new Trials(host)
  try {
    return await measureIn(config, trials, { ...options, host })
  } finally {
    await trials.close()
    folder.remove()
  }
}

async function measureIn(config: Config, trials: Trials, options: MeasureOptions): Promise<Measurement> {
  const { host, task, timeoutMs, program, onStep } = options
  const outcomes = await tryInTurn(config.servers, trials, options)
  const tried = outcomes.filter((outcome) => 'catalog' in outcome)
  const failed = [
    ...outcomes.filter((outcome) => 'error' in outcome),
    ...config.inactive.flatMap(({ name, problem }) =>
      problem ? { name, error: `has a config error: ${problem}` } : [],
    ),
  ]
  const names = tried.map(({ catalog }) => catalog.name)
  if (names.length > 0) onStep('lazy-mcp')
  const own = names.length > 0 && (await tryOwnProcess(program, names, trials))
  // The tokenizer is large. Loaded any earlier, it would add to a start time, as our size does to every spawn.
  const [{ compare }, { TOKENIZER: tokenizer }] = await Promise.all([
    import('./compare.ts'),
    import('./size.ts'),
  ])
  if (!own) return { tokenizer, task, servers: [], total: null, failed }

  const servers = config.servers.flatMap((server) =>
    names.includes(server.name) ? bounded(server, timeoutMs) : [],
  )
  const gateway = new Gateway({ ...config, servers, inactive: [] }, host)
  try {
    await gateway.catalogLoader.list(gateway.registry.backends)
    return { tokenizer, task, ...(await compare(gateway, tried, own, task)), failed }
  } finally {
    await gateway.close()
  }
}

async function tryInTurn(
  servers: ServerConfig[],
  trials: Trials,
  options: MeasureOptions,
): Promise<(Trial | Failure)[]> {
  const outcomes: Promise<Trial | Failure>[] = []
  for (const server of servers) {
    const { name } = server
    options.onStep(`${name} (${outcomes.length + 1} of ${servers.length})`)
    const outcome = trials
      .run(server, options.timeoutMs)
      .catch((error: unknown) => ({ name, error: messageOf(error) }))
    outcomes.push(outcome)
    await finishesWithin(outcome, TURN_MS)
  }
  return Promise.all(outcomes)
}
