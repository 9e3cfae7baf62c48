import { mkdirSync, rmSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { isAlive } from '../support/processes.ts'
import { eventually, expect, test } from '../support/test.ts'
import { database, inModes } from './modes.ts'

inModes(
  () => true,
  (mode) => {
    test('a tool that the server adds after its handshake runs on a fresh launch', async ({ w }) => {
      const entry = database(w, { addsToolLate: true })
      const first = await mode.open(w, entry)
      if (mode.isGateway) await first.request('tools/call', { name: 'mcp', arguments: { search: 'where' } })
      await eventually(() => expect(w.starts('db').map(isAlive)).toEqual([false]))
      expect(await (await mode.open(w, entry)).call('late')).toBe('late ran')
    })

    test('five calls to a server that dies at its start make one start', async ({ w }) => {
      const entry = {
        ...w.scripted('db', { diesAtStart: 'no licence', unlessFile: w.write('licence', '') }),
        idleTimeout: 0.001,
      }
      await (await mode.open(w, entry)).call('echo')
      await eventually(() => expect(w.starts('db').map(isAlive)).toEqual([false]))
      rmSync(w.path('licence'))
      const client = await mode.open(w, entry)
      for (let count = 0; count < 5; count++) expect(await client.call('echo')).toContain('no licence')
      expect(w.starts('db')).toHaveLength(2)
    })

    test('a server that announces a change after each listing is listed a handful of times', async ({
      w,
    }) => {
      const client = await mode.open(w, database(w, { echoesChange: true }))
      await client.call('where')
      await sleep(3000)
      expect(w.received('db', 'tools/list').length).toBeLessThan(9)
    })

    test('a call may report progress for each of 100,000 rows', async ({ w }) => {
      expect(await (await mode.open(w, database(w))).call('import', { rows: 100_000 })).toBe('imported')
    })

    test('servers start while the folder of the host is deleted, and in it once it is made again', async ({
      w,
    }) => {
      const cwd = w.path('project')
      mkdirSync(cwd)
      const client = await mode.open(w, database(w, {}, { idleTimeout: 0.01 }), { cwd })
      const asleep = () => eventually(() => expect(w.starts('db').filter(isAlive)).toEqual([]))
      await asleep()
      rmSync(cwd, { recursive: true })
      expect(await client.call('where')).toBe('production')
      await asleep()
      mkdirSync(cwd)
      expect((await client.call('cwd')).split('\n')[0]).toBe(cwd)
    })
  },
)

inModes(
  ({ hasConfig }) => hasConfig,
  (mode) => {
    test('a start ends at startupTimeoutMs', async ({ w }) => {
      const entry = w.scripted('db', { waitsForFile: w.write('go', '') }, { idleTimeout: 0.001 })
      await (await mode.open(w, entry)).call('echo')
      await eventually(() => expect(w.starts('db').map(isAlive)).toEqual([false]))
      rmSync(w.path('go'))
      const client = await mode.open(w, { ...entry, startupTimeoutMs: 500 })
      expect(await client.call('echo')).toContain('not ready after 500 ms (startupTimeoutMs)')
    })
  },
)

inModes(
  ({ isGateway }) => isGateway,
  (mode) => {
    test('progress that never advances does not keep a call open', async ({ w }) => {
      const client = await mode.open(w, database(w, {}, { toolCallTimeoutMs: 700 }))
      expect(await client.call('import', { rows: 1000, ms: 50, isStuck: true })).toContain(
        'timed out after 700 ms',
      )
    })

    test('an answer that came while the host was suspended is no timeout', async ({ w }) => {
      const client = await mode.open(w, database(w, {}, { toolCallTimeoutMs: 1500 }))
      await client.call('where')
      const importing = client.call('import', { rows: 1, ms: 700 })
      await eventually(() => expect(w.received('db', 'tools/call')).toHaveLength(2))
      client.host.child.kill('SIGSTOP')
      await sleep(2500)
      client.host.child.kill('SIGCONT')
      expect(await importing).toBe('imported')
    })
  },
)

// A client with a server of its own under its own names gets whatever that sends.
inModes(
  ({ name, isGateway, isServer }) => isServer && (isGateway || name.endsWith('shared')),
  (mode) => {
    test('a subscriber hears of its resource and its parts, and not of a longer name', async ({ w }) => {
      const client = await mode.open(w, database(w))
      expect((await client.request('resources/subscribe', { uri: 'x://a/b' })).result).toEqual({})
      await client.call('update', { uris: ['x://a/bc', 'x://a/b/c', 'x://a/b'] })
      const heard = () =>
        client.notifications('notifications/resources/updated').map(({ params }) => params.uri)
      await eventually(() => expect(heard()).toEqual(['x://a/b/c', 'x://a/b']))
    })
  },
)

inModes(
  ({ hasConfig, isServer }) => hasConfig && isServer,
  (mode) => {
    test('a call that waits for its server gets its result, though the launch is edited meanwhile', async ({
      w,
    }) => {
      const entry = w.scripted('db', { waitsForFile: w.write('go', '') }, { idleTimeout: 0.001 })
      await (await mode.open(w, entry)).call('echo')
      await eventually(() => expect(w.starts('db').map(isAlive)).toEqual([false]))
      rmSync(w.path('go'))
      const client = await mode.open(w, entry)
      const calling = client.call('echo')
      await eventually(() => expect(w.starts('db')).toHaveLength(2))
      await client.edit({}, { env: { NEW: '1' } })
      w.write('go', '')
      expect(await calling).toBe('{}')
    })
  },
)
