import { DSH_NODE, Dsh, installIntoDsh, type ToolCall } from '../../test/support/dsh.ts'
import { realEntry } from '../../test/support/paths.ts'
import { processTree, totalMib } from '../../test/support/processes.ts'
import { Workspace } from '../../test/support/workspace.ts'
import { race, report } from '../measure.ts'

/** Real DSH with server-everything: through our plugin, through the native client, and with neither. */
export default async function benchDsh() {
  if (!DSH_NODE) throw new Error('This suite needs Node 22.19 or later, or micromamba to install it.')
  const installed = installIntoDsh()
  try {
    await compare(installed.home, 5, 21)
    await compare(installed.home, 50, 3)
  } finally {
    installed.remove()
  }
}

async function compare(home: string, count: number, rounds: number) {
  const servers = Array.from({ length: count }, (_, n) => ({
    ...realEntry('everything'),
    serverName: `s${n}`,
    transport: 'stdio',
  }))
  const [bare, native, ours] = [undefined, undefined, home].map((from) => new Dsh(new Workspace(), from))
  try {
    // The first run makes the profile.
    for (const dsh of [bare, native]) await dsh.run([])
    native.patch([
      {
        insert: servers.map((config) => ({
          id: config.serverName,
          name: '@deepseek-ai/dsh-mcp-client',
          config,
        })),
      },
    ])
    ours.configure(servers)
    await ours.run([['mcp', { search: 'echo' }]])
    const args = { message: 'hi' }
    const result = await race(rounds, {
      bare: () => turn(bare),
      native: () => turn(native, ['mcp__s0__echo', args]),
      ours: () => turn(ours, ['mcp', { tool: 's0__echo', args }]),
    })
    const added = (key: 'ready' | 'bytes' | 'mib') =>
      [result.ours[key] - result.bare[key], result.native[key] - result.bare[key]] as const
    console.log(
      `${count} servers, medians of ${rounds}. DSH alone makes its first request after ${Math.round(result.bare.ready)} ms.`,
    )
    report('native client', [
      ['Delay added to the first request, ms', ...added('ready'), '0.1x'],
      ['Bytes added to every request', ...added('bytes')],
      ['Server processes while unused', result.ours.processes, result.native.processes, 'none'],
      ['Memory added while unused, MiB', ...added('mib')],
      ['Launch to the first result, ms', result.ours.firstResult, result.native.firstResult],
    ])
  } finally {
    for (const dsh of [bare, native, ours]) await dsh.w.dispose()
  }
}

async function turn(dsh: Dsh, call?: ToolCall) {
  const sample = { ready: 0, firstResult: 0, bytes: 0, processes: 0, mib: 0 }
  let resumedAt = 0
  const { code, stderr } = await dsh.run([
    () => {
      sample.ready = performance.now() - dsh.spawnedAt
      const tree = processTree(dsh.pid)
      Object.assign(sample, {
        processes: tree.length - 1,
        mib: totalMib(tree),
        bytes: Buffer.byteLength(JSON.stringify(dsh.requests[0].tools)),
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
