import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { LAZY_MCP, ROOT, realServer } from '../../test/support/paths.ts'
import type { Peer } from '../../test/support/peer.ts'
import { processTree, totalMib } from '../../test/support/processes.ts'
import { startRegistry } from '../../test/support/registry.ts'
import type { Workspace } from '../../test/support/workspace.ts'
import { inWorkspace, type Row, race, report, timed } from '../measure.ts'

const EVERYTHING = [process.execPath, realServer('everything')]
const SMALLEST = [process.execPath, join(ROOT, 'bench/smallest-server.cjs')]
const wrapped = (command: string[]) => [...LAZY_MCP, '--', ...command]

export default function benchWrapper() {
  return inWorkspace(async (w) => {
    await dormant(w)
    await firstCall(w)
    await warmCalls(w)
  })
}

async function open(w: Workspace, command: string[]) {
  const peer = w.peer(command)
  peer.keeps = false
  await peer.initialize()
  await peer.request('tools/list')
  return peer
}

async function dormant(w: Workspace) {
  const tools = Array.from({ length: 300 }, (_, n) => ({
    name: `tool_${n}`,
    description: 'Words. '.repeat(140),
  }))
  const large = w.scriptedCommand('large', { toolsFile: w.write('tools.json', tools) })
  const launch = async (command: string[]) => {
    const start = performance.now()
    const peer = await open(w, command)
    const sample = { ms: performance.now() - start, mib: totalMib(processTree(peer.pid)) }
    await peer.close()
    return sample
  }
  for (const command of [EVERYTHING, large]) await launch(wrapped(command))
  const { usual, big, floor } = await race(61, {
    usual: () => launch(wrapped(EVERYTHING)),
    floor: () => launch(SMALLEST),
    big: () => launch(wrapped(large)),
  })
  report('smallest Node server', [
    ['Spawn to tools/list, 13 tools, ms', usual.ms, floor.ms, '1.35x'],
    ['Dormant memory, MiB', usual.mib, floor.mib, '1.1x'],
    ['Spawn to tools/list, 300 tools in 300 kB, ms', big.ms, floor.ms],
    ['Dormant memory with those, MiB', big.mib, floor.mib],
  ])
}

/** The registry is on loopback and the package has no dependencies, which is the best case for npx. */
async function firstCall(w: Workspace) {
  const registry = await startRegistry(w, 'pinned-server')
  registry.publish('1.0.0', `await import('${pathToFileURL(realServer('everything'))}')`)
  const npx = ['npx', '-y', 'pinned-server@1.0.0']
  const finish = async (peer: Peer, start: number) => {
    await peer.call('echo', { message: 'hi' })
    const sample = { ms: performance.now() - start, mib: totalMib(processTree(peer.pid)) }
    await peer.close()
    return sample
  }
  const startAndCall = async (command: string[]) => {
    const start = performance.now()
    const peer = w.peer(command)
    await peer.initialize()
    return finish(peer, start)
  }
  await (await open(w, wrapped(npx))).close()
  const { ours, theirs, bare } = await race(15, {
    ours: async () => finish(await open(w, wrapped(npx)), performance.now()),
    theirs: () => startAndCall(npx),
    bare: () => startAndCall(EVERYTHING),
  })
  console.log(`The server by itself, started with node and called: ${Math.round(bare.ms)} ms.`)
  report('npx', [
    ['First call of a pinned npx server, ms', ours.ms, theirs.ms, '0.45x'],
    ['Memory once awake, MiB', ours.mib, theirs.mib],
  ])
}

async function warmCalls(w: Workspace) {
  const rows: Row[] = []
  const compare = async (
    what: string,
    command: string[],
    rounds: number,
    tool: string,
    args: object,
    target = '',
  ) => {
    const peers = [await open(w, wrapped(command)), await open(w, command)]
    const [ours, direct] = peers.map((peer) => async () => ({ ms: await timed(() => peer.call(tool, args)) }))
    const result = await race(rounds, { ours, direct })
    const added = ` (is +${(result.ours.ms - result.direct.ms).toFixed(2)})`
    rows.push([what, result.ours.ms, result.direct.ms, target.startsWith('+') ? target + added : target])
    await Promise.all(peers.map((peer) => peer.close()))
  }
  const scripted = w.scriptedCommand('s')
  await compare('Warm call, ms', EVERYTHING, 3000, 'echo', { message: 'hi' }, '+0.1 ms')
  await compare('A 10 MB result, ms', scripted, 41, 'big', { unit: 'x', times: 10_000_000 }, '1.7x')
  await compare('A 10 MB result full of escapes, ms', scripted, 21, 'big', {
    unit: '{"a":1}\n',
    times: 900_000,
  })
  await compare('A 100 MB result, ms', scripted, 5, 'big', { unit: 'x', times: 100_000_000 })
  await compare('5 MB each way, ms', EVERYTHING, 15, 'echo', { message: 'x'.repeat(5_000_000) })
  report('direct', rows)
}
