import { LAZY_MCP, realEntry, realServer } from '../../test/support/paths.ts'
import { type Peer, textOf } from '../../test/support/peer.ts'
import { processTree, totalMib } from '../../test/support/processes.ts'
import type { Workspace } from '../../test/support/workspace.ts'
import { inWorkspace, race, report, timed } from '../measure.ts'

const DIRECT = [process.execPath, realServer('everything')]

/** `lazy-mcp serve` over server-everything, beside a client that runs the servers itself. */
export default function benchServe() {
  return inWorkspace(async (w) => {
    await startUp(w, 5, 9)
    await startUp(w, 50, 1)
    await warmCalls(w)
  })
}

async function startUp(w: Workspace, count: number, rounds: number) {
  const config = w.config(
    Array.from({ length: count }, (_, n) => ({ ...realEntry('everything'), serverName: `s${n}` })),
  )
  await w.cli(['search', 'echo', '--config', config])
  const session = async (commands: string[][], call: (peer: Peer) => Promise<string>) => {
    let bytes = 0
    const start = performance.now()
    const peers = commands.map((command) => w.peer(command))
    await Promise.all(
      peers.map(async (peer) => {
        await peer.initialize()
        const { tools } = (await peer.request('tools/list')).result
        bytes += JSON.stringify(
          tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })),
        ).length
      }),
    )
    const ready = performance.now() - start
    const mib = totalMib(peers.flatMap(({ pid }) => processTree(pid)))
    const firstResult = ready + (await timed(() => call(peers[0])))
    await Promise.all(peers.map((peer) => peer.close()))
    return { ready, mib, bytes, firstResult }
  }
  const { ours, direct } = await race(rounds, {
    ours: () => session([[...LAZY_MCP, 'serve', '--config', config]], (peer) => echoThroughUs(peer, 'hi')),
    direct: () => session(Array(count).fill(DIRECT), (peer) => echoDirectly(peer, 'hi')),
  })
  console.log(`${count} servers, medians of ${rounds}.`)
  report('direct', [
    ['Launch to tools/list, ms', ours.ready, direct.ready],
    ['Bytes in every request', ours.bytes, direct.bytes],
    ['Memory while unused, MiB', ours.mib, direct.mib],
    ['Launch to the first result, ms', ours.firstResult, direct.firstResult],
  ])
}

async function warmCalls(w: Workspace) {
  const gateway = await w.serve({
    outputGuard: false,
    servers: [{ ...realEntry('everything'), serverName: 's0' }],
  })
  const server = w.peer(DIRECT)
  await server.initialize()
  for (const peer of [gateway, server]) peer.keeps = false
  const rows = []
  for (const [size, rounds] of [
    [10, 2000],
    [100_000, 200],
    [1_000_000, 40],
  ]) {
    const message = 'x'.repeat(size)
    const { ours, direct } = await race(rounds, {
      ours: async () => ({ ms: await timed(() => echoThroughUs(gateway, message)) }),
      direct: async () => ({ ms: await timed(() => echoDirectly(server, message)) }),
    })
    const target = size === 10 ? `+0.5 ms (is +${(ours.ms - direct.ms).toFixed(2)})` : ''
    rows.push([`Warm call, ${size.toLocaleString('en')} bytes each way, ms`, ours.ms, direct.ms, target])
  }
  report('direct', rows)
}

async function echoThroughUs(peer: Peer, message: string) {
  return checked(await peer.mcp({ tool: 's0__echo', args: { message } }))
}

async function echoDirectly(peer: Peer, message: string) {
  return checked(await peer.call('echo', { message }))
}

function checked(result) {
  if (result.isError) throw new Error(textOf(result))
  return textOf(result)
}
