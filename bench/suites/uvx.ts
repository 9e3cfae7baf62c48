import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { startIndex, uvBelow } from '../../test/python/package-index.ts'
import { LAZY_MCP, ROOT } from '../../test/support/paths.ts'
import type { Peer } from '../../test/support/peer.ts'
import { processTree, totalMib } from '../../test/support/processes.ts'
import type { Workspace } from '../../test/support/workspace.ts'
import { inWorkspace, race, report, timed } from '../measure.ts'

const UVX = ['uvx', 'mcp-server-time@2026.10.19']
const CALL = ['get_current_time', { timezone: 'UTC' }] as const
const ROUNDS = 9
const ROUND_TRIP_MS = 20

type Index = Awaited<ReturnType<typeof startIndex>>

export default async function benchUvx() {
  execFileSync(process.execPath, [join(ROOT, 'scripts/setup-python.js')], { stdio: 'inherit' })
  // An index lets uv trust a page for some minutes. The first case is uv's best, and the second its usual one.
  await compare('uv trusts its copy of the index', { maxAgeSeconds: 3600 })
  await compare(`uv asks the index again, ${ROUND_TRIP_MS} ms away`, { latencyMs: ROUND_TRIP_MS })
}

function compare(title: string, conditions: Partial<Index>) {
  return inWorkspace(async (w) => {
    const index = Object.assign(await startIndex(w), conditions)
    const sample = async (peer: Peer, work: () => Promise<unknown>) => {
      index.requests = 0
      const ms = await timed(work)
      const uv = uvBelow(peer.pid)
      return { ms, requests: index.requests, uvCount: uv.length, uvMib: totalMib(uv) }
    }
    const once = async (peer: Peer, work: () => Promise<unknown>) => {
      const result = await sample(peer, work)
      await peer.close()
      return result
    }
    const lasting = await openWrapper(w)
    await lasting.call(...CALL)
    await untilAsleep(lasting)

    const { first, later, theirs } = await race(ROUNDS, {
      async first() {
        const peer = await openWrapper(w)
        return once(peer, () => peer.call(...CALL))
      },
      theirs() {
        const peer = w.peer(UVX)
        return once(peer, () => peer.initialize().then(() => peer.call(...CALL)))
      },
      async later() {
        const result = await sample(lasting, () => lasting.call(...CALL))
        await untilAsleep(lasting)
        return result
      },
    })
    console.log(`When ${title}:`)
    report('uvx', [
      ['First call of a pinned uvx server, ms', first.ms, theirs.ms, '1x'],
      ['First call after a later wake, ms', later.ms, theirs.ms, '1x'],
      ['uv processes beside the server', Math.max(first.uvCount, later.uvCount), theirs.uvCount, '0'],
      ['Their memory, MiB', Math.max(first.uvMib, later.uvMib), theirs.uvMib],
    ])
    console.log(
      `Index requests: ${theirs.requests} through uvx, ${first.requests} at our first wake, ${later.requests} at a later one.\n`,
    )
  })
}

async function openWrapper(w: Workspace) {
  const peer = w.peer([...LAZY_MCP, '--idle-timeout', '0.005', '--', ...UVX])
  await peer.initialize()
  await peer.request('tools/list')
  return peer
}

async function untilAsleep(wrapper: Peer) {
  while (processTree(wrapper.pid).length > 1) await delay(100)
}
