import type { Lifecycle } from '../../config/types.ts'
import { formatDuration, oneLine, plural } from '../../support/text.ts'
import type { UpstreamState } from '../../upstream/upstream.ts'
import { type Answer, textAnswer } from '../answer.ts'
import type { Context } from '../context.ts'
import { misspeltFilters } from '../misspelt-filters.ts'

export interface ServerStatus {
  name: string
  state: UpstreamState | 'disabled' | 'invalid'
  lifecycle?: Lifecycle
  /** Null until the server has been listed. */
  tools: number | null
  catalogAgeMs: number | null
  pid?: number
  error?: string
}

export type Status = {
  servers: ServerStatus[]
  cache: string
  warnings: string[]
}

/** Starts nothing. */
export function readStatus({ registry, config, host }: Context): Status {
  const active = registry.backends.map((backend): ServerStatus => {
    const { name, upstream, catalog, listedAt } = backend.refresh()
    return {
      name,
      state: upstream.run?.isSuspended ? 'asleep' : upstream.state,
      lifecycle: backend.config.lifecycle,
      tools: catalog?.tools.length ?? null,
      catalogAgeMs: listedAt === undefined ? null : Math.max(0, Math.round(Date.now() - listedAt)),
      pid: upstream.run?.transport?.pid,
      error: upstream.recovery.lastError,
    }
  })
  const inactive = registry.inactive.map(({ name, problem }): ServerStatus => {
    return { name, state: problem ? 'invalid' : 'disabled', tools: null, catalogAgeMs: null, error: problem }
  })
  const warnings = [
    ...config.warnings,
    ...registry.backends.flatMap((backend) => misspeltFilters(backend.config, backend.catalog?.lists.tools)),
    ...(host.statusNotes?.() ?? []),
  ]
  return { servers: [...active, ...inactive], cache: host.cacheFolder, warnings }
}

export function status(context: Context, server?: string): Answer {
  const all = readStatus(context)
  const named = all.servers.filter(({ name }) => name === server)
  const data = named.length > 0 ? { ...all, servers: named } : all
  const lines = [
    ...(data.servers.length > 0 ? data.servers.map(serverLine) : ['No MCP servers are configured.']),
    ...data.warnings.map((warning) => `Warning: ${warning}`),
    `Cache: ${data.cache}`,
  ]
  return textAnswer(lines.join('\n'), data)
}

function serverLine({ name, state, lifecycle, tools, catalogAgeMs, error }: ServerStatus): string {
  const catalog =
    tools === null
      ? 'not listed yet'
      : `${plural(tools, 'tool')}, listed ${formatDuration(catalogAgeMs ?? 0)} ago`
  return `${name}: ${state}${lifecycle ? ` (${lifecycle}), ${catalog}` : ''}${error ? `. Error: ${oneLine(error)}` : ''}`
}
