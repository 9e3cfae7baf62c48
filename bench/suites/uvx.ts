import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { startIndex, uvBelow } from '../../test/python/package-index.ts'
import { LAZY_MCP, ROOT } from '../../test/support/paths.ts'
import type { Peer } from '../../test/support/peer.ts'
import { processTree, totalMib } from '../../test/support/processes.ts'
import type { Workspace } from '../../test/support/workspace.ts'
import { inWorkspace, race, report, timed } from '../measure.ts'

const REAL = 'mcp-server-time@2026.10.19'
/** It depends on the real server, so uv has as much to resolve, but it imports none of that. */
const SMALLEST = 'smallest-server@1.0'
const CALL = ['get_current_time', { timezone: 'UTC' }] as const
const ROUND_TRIP_MS = 20

type Index = Awaited<ReturnType<typeof startIndex>>

export default async function benchUvx() {
  execFileSync(process.execPath, [join(ROOT, 'scripts/setup-python.js')], { stdio: 'inherit' })
  // An index lets uv trust a page for some minutes. After those, uv asks about every package again.
  for (const [title, conditions] of Object.entries({
    'uv trusts its copy of the index': { maxAgeSeconds: 3600 },
    [`uv asks the index again, ${ROUND_TRIP_MS} ms away`]: { latencyMs: ROUND_TRIP_MS },
  })) {
    await inWorkspace(async (w) => {
      const index = Object.assign(await startIndex(w), conditions)
      const source = readFileSync(join(ROOT, 'bench/smallest_server.py'), 'utf8')
      index.publish('smallest-server', '1.0', { source, requires: [REAL.replace('@', '==')] })
      for (const spec of [REAL, SMALLEST]) {
        console.log(`${spec}, when ${title}:`)
        await compare(w, index, ['uvx', spec], spec === REAL ? 9 : 11)
      }
    })
  }
}

async function compare(w: Workspace, index: Index, uvx: string[], rounds: number) {
  const sample = async (
    peer: Peer,
    work: () => Promise<{ isError?: boolean }>,
    end: () => Promise<unknown>,
  ) => {
    index.requests = 0
    const ms = await timed(async () => {
      if ((await work()).isError) throw new Error('A call failed.')
    })
    const uv = uvBelow(peer.pid)
    await end()
    return { ms, requests: index.requests, uvCount: uv.length, uvMib: totalMib(uv) }
  }
  const lasting = await openWrapper(w, ['--idle-timeout', '0.003', '--', ...uvx])
  const wakeAgain = () =>
    sample(
      lasting,
      () => lasting.call(...CALL),
      () => untilAsleep(lasting),
    )
  await wakeAgain()

  const { first, later, theirs } = await race(rounds, {
    async first() {
      const peer = await openWrapper(w, ['--', ...uvx])
      return sample(
        peer,
        () => peer.call(...CALL),
        () => peer.close(),
      )
    },
    theirs() {
      const peer = w.peer(uvx)
      const startAndCall = () => peer.initialize().then(() => peer.call(...CALL))
      return sample(peer, startAndCall, () => peer.close())
    },
    later: wakeAgain,
  })
  console.log(
    `Index requests: ${theirs.requests} through uvx, ${first.requests} at our first wake, ${later.requests} at a later one.`,
  )
  const target = uvx[1] === REAL ? '1x' : ''
  report('uvx', [
    ['First call of a pinned uvx server, ms', first.ms, theirs.ms, target],
    ['First call after a later wake, ms', later.ms, theirs.ms, target],
    ['uv processes beside the server', Math.max(first.uvCount, later.uvCount), theirs.uvCount, '0'],
    ['Their memory, MiB', Math.max(first.uvMib, later.uvMib), theirs.uvMib],
  ])
}

async function openWrapper(w: Workspace, args: string[]) {
  const peer = w.peer([...LAZY_MCP, ...args])
  await peer.initialize()
  await peer.request('tools/list')
  return peer
}

async function untilAsleep(wrapper: Peer) {
  while (processTree(wrapper.pid).length > 1) await delay(100)
}
