import { DSH_NODE as NEWER_NODE } from '../../test/support/dsh.ts'
import { realServer } from '../../test/support/paths.ts'
import { inWorkspace, type Row, race, report } from '../measure.ts'

/** Whether giving Node servers a compile cache (Node 22.1 and later) would speed up a wake. */
export default function benchCompileCache() {
  return inWorkspace(async (w) => {
    const rows: Row[] = []
    for (const name of ['everything', 'memory', 'filesystem']) {
      const start = (env: NodeJS.ProcessEnv) => async () => {
        const startedAt = performance.now()
        const peer = w.peer([NEWER_NODE!, realServer(name)], { env })
        await peer.initialize()
        await peer.request('tools/list')
        const ms = performance.now() - startedAt
        await peer.close()
        return { ms }
      }
      const { cached, plain } = await race(21, {
        cached: start({ NODE_COMPILE_CACHE: w.path('code') }),
        plain: start({}),
      })
      rows.push([`server-${name} with a compile cache, ms`, cached.ms, plain.ms])
    }
    report('without', rows)
  })
}
