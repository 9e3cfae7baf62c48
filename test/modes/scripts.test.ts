import { textOf } from '../support/peer.ts'
import { isAlive } from '../support/processes.ts'
import { eventually, expect, test } from '../support/test.ts'
import { database, inModes } from './modes.ts'

inModes(
  ({ isGateway }) => isGateway,
  (mode) => {
    test.concurrent('a hold ends a script, which can neither catch it nor release it', async ({ w }) => {
      const client = await mode.open(w, database(w))
      const ask = async (input: object) =>
        textOf((await client.request('tools/call', { name: 'mcp', arguments: input })).result)
      expect(await ask({ script: `await call('use', { db: 'scratch' }); return call('where')` })).toMatch(
        /^scratch/,
      )
      process.kill(w.starts('db').at(-1)!, 'SIGKILL')
      await eventually(async () => expect(await ask({})).not.toContain('running'))
      await eventually(() => expect(w.starts('db').filter(isAlive)).toEqual([]))
      const held = await ask({
        script: `for (;;) await Promise.any([call('drop'), call('drop')]).catch(() => {})`,
      })
      expect(held).toMatch(/line 1 .*Not run.*\nNo call ran/)
      const [, afterReset] = /"afterReset":"(\w+)"/.exec(held)!
      const script = `await call('use', { db: 'scratch' }); return call('drop')`
      expect(await ask({ script, afterReset })).toMatch(/^dropped scratch/)
    })
  },
)
