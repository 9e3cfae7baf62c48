// What many windows, departed sessions and running servers cost the hub.
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { formatTable } from '../../src/cli/table.ts'
import { until } from '../../test/soak/site.ts'
import { startHub } from '../../test/support/hub.ts'
import { ROOT, realEntry } from '../../test/support/paths.ts'
import { isAlive, processTree, totalMib } from '../../test/support/processes.ts'
import type { Workspace } from '../../test/support/workspace.ts'
import { inWorkspace, timed } from '../measure.ts'

const NAMES = Array.from({ length: 16 }, (_, n) => `s${n}`)
const REAL = NAMES.map((serverName) => ({ ...realEntry('everything'), serverName }))

export default async function benchHubLoad() {
  const rows = [['', 'lazy-mcp', 'target']]
  for (const measure of [coldWindows, afterListing, departedSessions, stopping])
    await inWorkspace(async (w) => void rows.push(...(await measure(w))))
  console.log(formatTable(rows))
}

async function coldWindows(w: Workspace) {
  const hub = await startHub(
    w,
    NAMES.map((name) => w.scripted(name)),
  )
  const list = async (name: string) => (await hub.client(name).open()).request('tools/list')
  await Promise.all(Array.from({ length: 20 }, () => NAMES.map(list)).flat())
  return [
    [
      'Starts of 16 servers for 20 windows, with a cold cache',
      String(NAMES.flatMap((name) => w.starts(name)).length),
      '16',
    ],
  ]
}

async function afterListing(w: Workspace) {
  const hub = await startHub(w, REAL)
  for (const name of NAMES) await (await hub.client(name).open()).request('tools/list')
  await until('the servers have stopped', () => processTree(hub.process.pid).length === 1)
  const smallest = w.peer([process.execPath, join(ROOT, 'bench/smallest-server.cjs')])
  await smallest.initialize()
  await smallest.request('tools/list')
  const [ours, floor] = [hub.process.pid, smallest.pid].map((pid) => totalMib(processTree(pid)))
  return [
    [
      "Memory after listing 16 servers, beside the smallest Node server's",
      `${ours.toFixed(1)} MiB, ${(ours / floor).toFixed(2)}x`,
      '1.8x',
    ],
  ]
}

async function departedSessions(w: Workspace) {
  w.env.NODE_OPTIONS = `--require ${JSON.stringify(join(ROOT, 'test/soak/probe.cjs'))}`
  const hub = await startHub(w, REAL, ['--session-timeout', '0.01', '--max-sessions', '2000'])
  const heapAfter = async (sessions: number) => {
    for (let count = 0; count < sessions; count++)
      await (await hub.client().open()).call('mcp', { search: 'echo' })
    await until('the servers have stopped', () => processTree(hub.process.pid).length === 1)
    await sleep(1500)
    const file = w.path('home', `usage-${hub.process.pid}`)
    hub.process.child.kill('SIGUSR2')
    await sleep(1000)
    await until('the hub tells its usage', () => existsSync(file))
    return JSON.parse(readFileSync(file, 'utf8')).bytes / 2 ** 20
  }
  const before = await heapAfter(5)
  return [
    [
      'Heap kept by 1,000 departed sessions of /mcp',
      `${((await heapAfter(1000)) - before).toFixed(1)} MiB`,
      '20 MiB',
    ],
  ]
}

async function stopping(w: Workspace) {
  w.write('description', 'Small')
  const hub = await startHub(w, [
    { serverName: 's', command: 'perl', args: [join(ROOT, 'test/soak/server.pl'), w.folder] },
  ])
  for (let count = 0; count < 250; count++)
    await (await hub.client('s').open()).call('look', { token: count, act: 'answer' })
  const family = processTree(hub.process.pid)
  const ms = await timed(() => hub.process.child.kill() && hub.process.exited)
  const left = family.filter(({ pid }) => isAlive(pid)).length
  return [
    [`SIGTERM to exit with 250 running servers, of which ${left} are left`, `${Math.round(ms)} ms`, '400 ms'],
  ]
}
