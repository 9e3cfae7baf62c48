// The state that the dashboard shows, and its actions.
import * as v from 'valibot'
import type { Config } from '../config/types.ts'
import { type SearchData, search } from '../gateway/actions/search.ts'
import { readStatus } from '../gateway/actions/status.ts'
import type { Backend } from '../gateway/backend.ts'
import { DirectTools } from '../gateway/direct-tools.ts'
import type { Gateway } from '../gateway/gateway.ts'
import { parseRequest, type SearchRequest } from '../gateway/request.ts'
import { sum } from '../measure/cost.ts'
import { textOf } from '../protocol/mcp.ts'
import { messageOf } from '../support/errors.ts'
import { MAX_TIMER_MS } from '../support/time.ts'
import { PageError } from './dispatch.ts'
import type { BoardCalls, BoardState, Handlers, Owner, ServerRow } from './protocol.ts'
import { bytesOfTools, MemoryGauge, nativeBytes } from './usage.ts'

/** What a dashboard looks at, at one moment. */
export interface View {
  gateway: Gateway
  owner: Omit<Owner, 'pid'>
  /** The config as written, where the gateway's differs from it. */
  config?: Config
  /** Every process, where others than the gateway start them too. */
  processes?: { name: string; pid?: number }[]
  /** The last failure of each server's other copies. */
  failures?: ReadonlyMap<string, string>
}

const SEARCH = v.object({ query: v.string() })
const ACT = v.object({ action: v.picklist(['wake', 'stop', 'refresh']), server: v.string() })

/** The dashboard's calls. They name configured servers, and none takes a command. */
export function boardHandlers(look: () => View): Handlers<BoardCalls> {
  const gauge = new MemoryGauge()
  const identity = {}
  return {
    state: async () => readBoard(look(), gauge),

    async search(input, signal) {
      const request = parseRequest({ search: v.parse(SEARCH, input).query }) as SearchRequest
      // A person's search must not promote tools into the model's list.
      const context = { ...look().gateway, directTools: new DirectTools([], false) }
      const { result, data } = await search(context, request, { identity, signal })
      return { ...(data as SearchData), bytes: Buffer.byteLength(textOf(result.content)) }
    },

    async act(input, signal) {
      const { action, server } = v.parse(ACT, input)
      const view = look()
      const { gateway } = view
      const backend = gateway.registry.get(server)
      if (action === 'wake' && !servesClients(view, backend))
        throw new PageError('Server "{server}" is not shared, so each client starts its own.', { server })
      if (action === 'stop') await stop(backend, look)
      else if (action === 'refresh' && !backend.upstream.run) await listOnce(backend)
      else {
        const { result } = await gateway.handle({ connect: server }, { identity, signal })
        if (result.isError) throw new Error(backend.upstream.recovery.lastError ?? textOf(result.content))
      }
      return readBoard(look(), gauge)
    },
  }
}

/** A client of the hub uses the hub's own process only if the server is shared. */
function servesClients({ owner }: View, { config }: Backend): boolean {
  return owner.kind !== 'hub' || config.shared
}

/** A client's own process is never stopped: it may hold state, and the client could not be told. */
async function stop(backend: Backend, look: () => View): Promise<void> {
  const { name: server, isBusy } = backend
  if (isBusy) throw new PageError('Server "{server}" is in a call. Stop it when that has ended.', { server })
  await backend.stop()
  if (look().processes?.some(({ name }) => name === server))
    throw new PageError('Server "{server}" runs on, since the hub keeps it for its clients.', { server })
}

/** A server that slept goes back to sleep. */
async function listOnce(backend: Backend): Promise<void> {
  const { name, upstream } = backend
  upstream.recovery.reset()
  const run = await backend.wake('listing').catch((error: unknown) => {
    throw new Error(upstream.recovery.lastError ?? `Server "${name}" ${messageOf(error)}`)
  })
  await Promise.race([run.lister.surveyed, run.ended])
  if (upstream.run === run && run.uses.size === 1) await upstream.stop(MAX_TIMER_MS)
}

function readBoard(view: View, gauge: MemoryGauge): BoardState {
  const { gateway, owner, config, processes, failures } = view
  const { servers, warnings } = readStatus(gateway)
  const running = processes ?? servers.filter(({ pid }) => pid !== undefined)
  gauge.keepOnly(new Set(running.map(({ pid }) => pid)))
  const rows = servers.map(({ pid: _pid, ...status }): ServerRow => {
    // An entry that is off may have the name of one that is on.
    const backend = status.lifecycle && gateway.registry.find(status.name)
    if (!backend) return { ...status, processes: 0, memoryBytes: null, nativeBytes: null }
    const pids = running.flatMap(({ name, pid }) => (name === status.name && pid !== undefined ? pid : []))
    // The hub does not count its sessions' connections.
    const isUnseen = owner.kind === 'hub' && backend.config.launch.transport !== 'stdio'
    const unused = isUnseen && status.state === 'asleep' ? 'remote' : status.state
    const canWake = pids.length === 0 && servesClients(view, backend)
    return {
      ...status,
      state: pids.length > 0 && status.state !== 'starting' ? 'running' : unused,
      lifecycle: config?.servers.find(({ name }) => name === status.name)?.lifecycle ?? status.lifecycle,
      error: status.error ?? failures?.get(status.name),
      action: backend.canStop ? 'stop' : canWake ? 'wake' : undefined,
      processes: pids.length,
      memoryBytes: sum(pids.map((pid) => gauge.read(pid) ?? 0)) || null,
      nativeBytes: status.tools === null || !backend.catalog ? null : nativeBytes(backend.catalog),
    }
  })
  const { definition, directTools } = gateway
  const lazyBytes = bytesOfTools([{ name: definition.name, tool: definition }, ...directTools.list()])
  return { owner: { ...owner, pid: process.pid }, servers: rows, lazyBytes, warnings }
}
