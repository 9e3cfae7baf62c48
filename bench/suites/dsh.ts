import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { WHEEL_VERSIONS } from '../../scripts/dsh-wheels.js'
import { entryFor, hasOnlyLoopback, OFFLINE, published } from '../../test/real/host.ts'
import { SERVERS } from '../../test/real/servers.ts'
import { Dsh, installIntoDsh, type ToolCall, toolNames } from '../../test/support/dsh.ts'
import { fromWheel } from '../../test/support/dsh-release.ts'
import { ROOT } from '../../test/support/paths.ts'
import { processTree, totalMib } from '../../test/support/processes.ts'
import { Workspace } from '../../test/support/workspace.ts'
import { race, report } from '../measure.ts'

const NEWEST = fromWheel(WHEEL_VERSIONS.at(-1)!)
/** Our delay is small beside the noise in DSH's own start, so it takes more rounds than the native client's. */
const ROUNDS = { ours: 21, native: 5 }
const PROGRAMS: Record<string, { bin: string; args?: string[] }> = {
  ...SERVERS,
  gitlab: { bin: 'mcp-server-gitlab' },
  brave: { bin: 'mcp-server-brave-search' },
  postgres: { bin: 'mcp-server-postgres', args: ['postgresql://127.0.0.1:1/none'] },
  eslint: { bin: 'mcp' },
}
const ENV = {
  ...OFFLINE,
  GITLAB_PERSONAL_ACCESS_TOKEN: 'dummy-gitlab-token',
  BRAVE_API_KEY: 'dummy-brave-key',
}
const ARGS = { message: 'hi' }

/** The newest DSH with 16 published servers: through our plugin, through the native client, and with neither. */
export default async function benchDsh() {
  if (!hasOnlyLoopback()) {
    const again = [process.execPath, ...process.execArgv, ...process.argv.slice(1)]
    const { status } = spawnSync('sh', [join(ROOT, 'scripts/loopback-only.sh'), ...again], {
      stdio: 'inherit',
    })
    process.exitCode = status ?? 1
    return
  }
  const installed = installIntoDsh(NEWEST)
  const [bare, native, onDemand, ours] = [undefined, undefined, undefined, installed.home].map(
    (home) => new Dsh(new Workspace(), home, NEWEST),
  )
  try {
    await setUpOurs(ours)
    await setUpNative(native, {})
    await setUpNative(onDemand, { toolLoading: 'on-demand' })
    await turn(bare)
    await compare(bare, native, onDemand, ours)
  } finally {
    for (const dsh of [bare, native, onDemand, ours]) await dsh.w.dispose()
    installed.remove()
  }
}

function serversFor({ w }: Dsh) {
  w.write('files/empty', '')
  return Object.entries(PROGRAMS).map(([name, { bin, args = [] }]) =>
    entryFor(name, published(bin, ...args), { transport: 'stdio', env: ENV }),
  )
}

/** Fills the catalogs. */
async function setUpOurs(dsh: Dsh) {
  const servers = serversFor(dsh)
  dsh.configure(servers)
  const { results } = await dsh.run(servers.map(({ serverName }) => ['mcp', { connect: serverName }]))
  const failure = results.find((text) => text.startsWith('Error'))
  if (failure) throw new Error(failure)
}

async function setUpNative(dsh: Dsh, fields: object) {
  const name = '@deepseek-ai/dsh-mcp-client'
  const rows = serversFor(dsh).map((config) => ({
    id: config.serverName,
    name,
    config: { ...config, ...fields },
  }))
  // The first run makes the profile.
  await dsh.run([])
  dsh.patch([{ insert: rows }])
  const tools = toolNames((await dsh.run([])).requests[0])
  const silent = rows.find(({ id }) => !tools.some((tool) => tool.startsWith(`mcp__${id}__`)))
  if (silent) throw new Error(`The native client got no tool from ${silent.id}.`)
}

async function compare(bare: Dsh, native: Dsh, onDemand: Dsh, ours: Dsh) {
  const hasOnDemand = toolNames(onDemand.requests[0]).includes('mcp__everything__load_tools')
  const tools = toolNames(native.requests[0]).filter((name) => name.startsWith('mcp__'))
  const light = await race(ROUNDS.ours, {
    bare: () => turn(bare),
    ours: () => turn(ours, ['mcp', { tool: 'everything__echo', args: ARGS }]),
  })
  const heavy = await race<string, Sample>(ROUNDS.native, {
    bare: () => turn(bare),
    native: () => turn(native, ['mcp__everything__echo', ARGS]),
    ...(hasOnDemand && { onDemand: () => turn(onDemand) }),
  })
  const added = (key: keyof Sample) => {
    const better = Math.min(heavy.native[key], (heavy.onDemand ?? heavy.native)[key])
    return [light.ours[key] - light.bare[key], better - heavy.bare[key]] as const
  }
  console.log(
    `DSH ${NEWEST.version}, ${Object.keys(PROGRAMS).length} servers with ${tools.length} tools. ` +
      `Medians of ${ROUNDS.ours} rounds for ours and ${ROUNDS.native} for the native client.\n` +
      `DSH alone makes its first request after ${Math.round(light.bare.ready)} ms. ` +
      (hasOnDemand
        ? 'What the native client adds is the less of its two ways of loading tools.'
        : 'This version ignores toolLoading: on-demand.'),
  )
  report('native client', [
    ['Delay added to the first request, ms', ...added('ready'), '0.1x'],
    ['Bytes added to every request', ...added('bytes'), '0.1x'],
    ['Memory added while unused, MiB', ...added('mib'), '0.1x'],
    ['Server processes while unused', ...added('processes'), 'none'],
    ['Launch to the first result, ms', light.ours.firstResult, heavy.native.firstResult],
  ])
}

type Sample = Record<'ready' | 'firstResult' | 'bytes' | 'processes' | 'mib', number>

async function turn(dsh: Dsh, call?: ToolCall): Promise<Sample> {
  const sample = { ready: 0, firstResult: 0, bytes: 0, processes: 0, mib: 0 }
  let resumedAt = 0
  const { code, stderr } = await dsh.run([
    () => {
      sample.ready = performance.now() - dsh.spawnedAt
      const tree = processTree(dsh.pid)
      // The native client also writes into the system prompt.
      const [{ tools, system }] = dsh.requests
      Object.assign(sample, {
        processes: tree.length - 1,
        mib: totalMib(tree),
        bytes: Buffer.byteLength(JSON.stringify([tools, system])),
      })
      resumedAt = performance.now()
      return call ?? []
    },
    ([text]) => {
      sample.firstResult = sample.ready + performance.now() - resumedAt
      if (text !== 'Echo: hi') throw new Error(`The call failed: ${text}`)
      return []
    },
  ])
  if (code !== 0) throw new Error(`DSH failed: ${stderr}`)
  return sample
}
