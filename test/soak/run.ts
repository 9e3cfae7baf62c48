// One mode's soak, as a program, so that it can have a mount namespace. It prints its figures as JSON.
import { readdirSync } from 'node:fs'
import { isAlive, processTree } from '../support/processes.ts'
import { MODES } from './modes.ts'
import { Site, until } from './site.ts'
import { Traffic } from './traffic.ts'

const { mode: name, calls, servers, rounds, seed, limitMs, disk, dshHome } = JSON.parse(process.argv[2])
const site = new Site(servers, disk)

async function soak() {
  const began = performance.now()
  const mode = await MODES[name](site, dshHome)
  const traffic = new Traffic(mode, site.names)
  const edit = () => {
    site.revise()
    mode.onEdit?.()
  }
  const isEdited = async () =>
    (await traffic.call('s0', 'look', 'answer'))?.includes(`revision ${site.revision}.`)
  const usages: { bytes: number; descriptors: number }[] = []
  for (let round = 0; round < rounds && traffic.faults.length === 0; round++) {
    site.setDiskFull(round % 3 === 1)
    await traffic.round(seed + round, calls / rounds, edit)
    if (mode.hasConfig) await until('the edit is in use', isEdited)
    await until('every server has stopped as idle', () => site.hasNoServer())
    usages.push(await site.usage(mode.pids))
  }
  // By then all code has been loaded and compiled.
  const early = usages[Math.floor(usages.length / 3)]
  let late = usages.at(-1)!
  await until('no descriptor is left', async () => {
    late = await site.usage(mode.pids)
    return late.descriptors <= early.descriptors
  })

  // The hosts are closed while servers run.
  await Promise.all(site.names.map((server) => traffic.call(server, 'look', 'answer')))
  const family = mode.pids.flatMap((pid) => processTree(pid))
  await mode.close()
  await until('no process is left', async () => !family.some(({ pid }) => isAlive(pid)) && site.hasNoServer())

  const runs = site.runs()
  return {
    hosts: mode.pids.length,
    ...traffic.audit(runs),
    ...traffic.injected,
    starts: runs.get('start'),
    heapKib: usages.map(({ bytes }) => Math.round(bytes / 1024 / mode.pids.length)),
    growthKib: Math.round((late.bytes - early.bytes) / 1024 / mode.pids.length),
    descriptors: [early.descriptors, late.descriptors],
    seconds: Math.round((performance.now() - began) / 1000),
    halfWritten: readdirSync(site.w.env.LAZY_MCP_CACHE_DIR!, { recursive: true, encoding: 'utf8' }).filter(
      (file) => /\.(?:\d+|tmp)$/.test(file),
    ),
    faults: traffic.faults.slice(0, 10),
  }
}

// However it ends, the hosts end with it.
const cutShort = new Promise((_, reject) => {
  setTimeout(reject, limitMs, new Error('The soak ran out of time.'))
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => reject(new Error('It was stopped.')))
})
const figures = await Promise.race([soak(), cutShort]).catch((error) => ({ faults: [error.stack] }))
console.log(JSON.stringify(figures))
await site.w.dispose()
process.exit()
