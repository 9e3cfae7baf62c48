import { realEntry } from '../../test/support/paths.ts'
import type { Workspace } from '../../test/support/workspace.ts'
import { inWorkspace, race, report, timed } from '../measure.ts'

type Entry = { command: string; args: string[] }

/** `lazy-mcp measure`, beside the least that any measurement takes: to start, list and stop each server. */
export default function benchMeasure() {
  return inWorkspace(async (w) => {
    const tools = Array.from({ length: 250 }, (_, n) => ({
      name: `polish_widget_${n}`,
      description: `Polish widget ${n} until it shines. `.repeat(10),
    }))
    const toolsFile = w.write('tools.json', tools)
    const real = [realEntry('everything'), realEntry('filesystem', w.folder), realEntry('memory')]
    const large = Array.from({ length: 40 }, (_, n) => w.scripted(`s${n}`, { toolsFile }))
    report('list only', [
      ['3 reference servers, ms', ...(await both(w, real))],
      ['40 servers, 10,000 tools, ms', ...(await both(w, large))],
    ])
  })
}

async function both(w: Workspace, servers: Entry[]): Promise<[number, number]> {
  const measure = async () => {
    const { code, stdout, stderr } = await w.cli(['measure', '--config', w.config(servers)])
    if (code !== 0) throw new Error(stdout + stderr)
  }
  const listOnly = async () => {
    for (const { command, args } of servers) {
      const peer = w.peer([command, ...args])
      await peer.initialize()
      await peer.toolNames()
      await peer.close()
    }
  }
  const { ours, bare } = await race(3, {
    ours: async () => ({ ms: await timed(measure) }),
    bare: async () => ({ ms: await timed(listOnly) }),
  })
  return [ours.ms, bare.ms]
}
