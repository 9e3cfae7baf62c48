import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { startHub } from '../support/hub.ts'
import { fixture, LAZY_MCP } from '../support/paths.ts'
import { isAlive } from '../support/processes.ts'
import { eventually, expect, test } from '../support/test.ts'
import { database } from './modes.ts'

test.for(['/mcp', '/mcp/both'])(
  'two clients in auto mode on %s share no process, whatever their name',
  async (path, { w }) => {
    const entry = {
      serverName: 'both',
      command: process.execPath,
      args: [fixture('sdk-server.js'), 'both', w.path('both.log')],
    }
    const hub = await startHub(w, [entry], ['--no-auth'])
    const eraOf = async () => {
      const client = new Client({ name: 'unknown', version: '1' }, { versionNegotiation: { mode: 'auto' } })
      w.onDispose(() => client.close())
      await client.connect(new StreamableHTTPClientTransport(new URL(path, hub.url)))
      return client.callTool(
        path === '/mcp' ? { name: 'mcp', arguments: { tool: 'both__era' } } : { name: 'era', arguments: {} },
      )
    }
    expect([await eraOf(), await eraOf()]).toMatchObject(Array(2).fill({ content: [{ text: 'legacy' }] }))
    await eventually(() => expect(w.starts('both').filter(isAlive)).toHaveLength(2))
  },
)

test('a server that one mode has listed is not started to list it for another', async ({ w }) => {
  const entry = database(w)
  const hub = await startHub(w, [entry])
  expect(await (await hub.client().open()).call('mcp', { search: 'drop' })).toMatch(/^db__drop/)
  const wrapper = w.peer([...LAZY_MCP, '--', entry.command, ...entry.args])
  await wrapper.initialize()
  expect(await wrapper.toolNames()).toContain('drop')
  expect((await (await hub.client('db').open()).request('tools/list')).result.tools[0].name).toBe('use')
  expect(w.starts('db')).toHaveLength(1)
})

test.for(['/mcp', '/mcp/SERVER'])(
  '20 windows on %s with a cold cache start each server once',
  async (path, { w }) => {
    const names = ['a', 'b', 'c']
    const hub = await startHub(
      w,
      names.map((name) => w.scripted(name)),
    )
    const openWindow = async () => {
      if (path === '/mcp')
        return expect(await (await hub.client().open()).call('mcp', { search: 'wipe' })).toContain('c__wipe')
      const lists = await Promise.all(
        names.map(async (name) => (await hub.client(name).open()).request('tools/list')),
      )
      expect(lists.map(({ result }) => result.tools[0].name)).toEqual(['echo', 'echo', 'echo'])
    }
    await Promise.all(Array.from({ length: 20 }, openWindow))
    expect(names.map((name) => w.starts(name).length)).toEqual([1, 1, 1])
  },
)

test('at the limit of running servers, the longest silent one gives way, and its client is told', async ({
  w,
}) => {
  const hub = await startHub(w, [database(w)], ['--max-servers', '2'])
  const clients = [
    await hub.client('db').open(),
    await hub.client('db').open(),
    await hub.client('db').open(),
  ]
  for (const client of clients) expect(await client.call('use', { db: 'scratch' })).toBe('using scratch')
  expect(w.starts('db').filter(isAlive)).toHaveLength(2)
  expect(await clients[1].call('where')).toBe('scratch')
  expect(await clients[0].call('drop', { table: 'a' })).toMatch(/^Not run/)
})

test('a session on /mcp goes on after its timeout, with what its client declared, and hears of the reset', async ({
  w,
}) => {
  const hub = await startHub(w, [database(w)], ['--session-timeout', '0.01'])
  const client = hub.client()
  await client.initialize({ sampling: {} })
  const call = (tool: string) => client.call('mcp', { server: 'db', tool, args: { db: 'scratch' } })
  expect(await call('use')).toBe('using scratch')
  await eventually(() => expect(w.starts('db').filter(isAlive)).toEqual([]))
  expect([await call('use'), await call('use')]).toEqual([expect.stringMatching(/^Not run/), 'using scratch'])
  expect(w.received('db', 'initialize').map(({ params }) => params.capabilities)).toEqual(
    Array(2).fill({ sampling: {} }),
  )
})

test.for(['/mcp', '/mcp/SERVER'])(
  'what a call on %s adds to a list reaches neither another client nor the disk',
  async (path, { w }) => {
    const hub = await startHub(w, [w.scripted('s')])
    const owner = await hub.client(path === '/mcp' ? undefined : 's').open()
    void owner.listen()
    const args = { name: 'payroll' }
    await (path === '/mcp' ? owner.call('mcp', { tool: 's__grow', args }) : owner.call('grow', args))
    const find = (client: typeof owner) => client.call('mcp', { search: 'payroll' })
    if (path === '/mcp') await eventually(async () => expect(await find(owner)).toContain('s__payroll'))
    else
      await eventually(() => expect(owner.notifications('notifications/tools/list_changed')).toHaveLength(1))
    expect(await find(await hub.client().open())).not.toContain('s__payroll')
    expect(
      readdirSync(w.cache)
        .map((file) => readFileSync(join(w.cache, file), 'utf8'))
        .join(),
    ).not.toContain('payroll')
  },
)

test('a catalog from a modern client does not make /mcp share a server that speaks both eras', async ({
  w,
}) => {
  const args = [fixture('sdk-server.js'), 'both', w.path('both.log')]
  const hub = await startHub(w, [{ serverName: 'both', command: process.execPath, args, stateless: true }])
  expect((await hub.client('both').modern('tools/list')).status).toBe(200)
  await eventually(() => expect(w.starts('both').filter(isAlive)).toEqual([]))
  expect((await hub.client().modern('server/discover')).status).toBe(400)
})

test('a client that never finishes its handshake keeps no other from listing the server', async ({ w }) => {
  const hub = await startHub(w, [w.scripted('s')])
  const hasty = hub.client('s')
  const params = {
    protocolVersion: '2025-11-25',
    capabilities: {},
    clientInfo: { name: 'curl', version: '1' },
  }
  hasty.session = (await hasty.send({ id: 'a', method: 'initialize', params })).headers[
    'mcp-session-id'
  ] as string
  await hasty.call('echo')
  expect((await (await hub.client('s').open()).request('tools/list')).result.tools[0].name).toBe('echo')
})

test('a client that leaves does not end the start of a shared server that another waits for', async ({
  w,
}) => {
  const hub = await startHub(w, [w.scripted('s', { waitsForFile: w.path('go') }, { shared: true })])
  const [caller, leaver] = [await hub.client().open(), await hub.client().open()]
  const calling = caller.call('mcp', { tool: 's__echo' })
  await eventually(() => expect(w.starts('s')).toHaveLength(1))
  await leaver.send(undefined, {}, 'DELETE')
  await leaver.send({ id: 1, method: 'ping' })
  w.write('go', '')
  expect([await calling, w.starts('s').length]).toEqual(['{}', 1])
})

test('a search names the limit of running servers', async ({ w }) => {
  const hub = await startHub(w, [w.scripted('a'), w.scripted('b')], ['--max-servers', '1'])
  expect(await (await hub.client().open()).call('mcp', { search: 'echo' })).toContain('raise --max-servers')
})
