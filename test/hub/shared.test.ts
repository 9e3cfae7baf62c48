import { whole } from '../protocol/support.ts'
import { startHub } from '../support/hub.ts'
import { fixture } from '../support/paths.ts'
import { isAlive } from '../support/processes.ts'
import { eventually, expect, test } from '../support/test.ts'
import type { Workspace } from '../support/workspace.ts'

test('a shared server is never said to speak a revision that does not exist', async ({ w }) => {
  const hub = await startHub(w, [whole(w, 's', 'legacy', { shared: true })])
  const agreed = async (asked: string) => {
    const params = { protocolVersion: asked, capabilities: {}, clientInfo: { name: 'test', version: '1' } }
    return (await hub.client('s').request('initialize', params)).result.protocolVersion
  }
  expect(await agreed('2024-11-05')).toBe('2024-11-05')
  expect(await agreed('2025-06-18')).toBe('2025-06-18')
  expect(await agreed('2025-01-01')).toBe('2025-11-25')
  expect(await agreed('2025-06-18-draft')).toBe('2025-11-25')
})

test('an update to a part of a resource reaches the clients that watch the whole', async ({ w }) => {
  const hub = await startHub(w, [whole(w, 's', 'legacy', { shared: true })])
  const watch = async (uri: string) => {
    const client = await hub.client('s').open()
    void client.listen()
    await client.request('resources/subscribe', { uri })
    return client
  }
  const [book, page] = [await watch('s://handbook'), await watch('s://handbook/1')]
  for (const uri of ['s://handbooks', 's://handbook/12', 's://handbook', 's://handbook/1'])
    await book.call('touch', { uri })
  const updates = ({ messages }: typeof book) =>
    messages
      .filter(({ method }) => method === 'notifications/resources/updated')
      .map(({ params }) => params.uri)
  await eventually(() => expect(updates(book)).toEqual(['s://handbook/12', 's://handbook', 's://handbook/1']))
  await eventually(() => expect(updates(page)).toEqual(['s://handbook/1']))
})

const sdkEntry = (w: Workspace, eras: string, shared = true) => ({
  serverName: 's',
  command: process.execPath,
  args: [fixture('sdk-server.js'), eras, w.path('s.log')],
  shared,
})

test('a shared server that speaks both eras has one process', async ({ w }) => {
  const hub = await startHub(w, [sdkEntry(w, 'both')])
  expect((await hub.client('s').modern('tools/call', { name: 'grow' })).raw).toContain('grown')
  expect(await (await hub.client('s').open()).call('grown')).toBe('new')
  expect(await (await hub.client().open()).call('mcp', { tool: 's__grown' })).toBe('new')
  expect(w.starts('s')).toHaveLength(1)
})

test.for([false, true])(
  'a legacy client of a modern-only server is sent to /mcp, shared: %s',
  async (shared, { w }) => {
    const hub = await startHub(w, [sdkEntry(w, 'modern', shared)])
    expect((await hub.client('s').initialize()).answer.error).toMatchObject({
      code: -32022,
      message: expect.stringContaining('Connect to /mcp instead'),
      data: { supported: ['2026-07-28'] },
    })
    expect(await (await hub.client().open()).call('mcp', { tool: 's__era' })).toBe('modern')
  },
)

test('a shared modern-only server is not started again to refuse each handshake', async ({ w }) => {
  const hub = await startHub(w, [sdkEntry(w, 'modern')])
  for (const _client of [1, 2, 3]) {
    await hub.client('s').initialize()
    await (await hub.client().open()).call('mcp', { tool: 's__era' })
    await hub.client('s').modern('tools/call', { name: 'era' })
  }
  expect(w.starts('s').map(isAlive)).toEqual([false, true])
})

test("after an edit, a new session gets the shared server's new greeting, in whichever era", async ({
  w,
}) => {
  const hub = await startHub(w, w.write('hub.json', { servers: [w.scripted('s', {}, { shared: true })] }))
  const edit = async (entry: object) => {
    const seen = hub.process.stderr.length
    w.write('hub.json', { servers: [entry] })
    await eventually(() => expect(hub.process.stderr.slice(seen)).toContain('applied the edit'))
  }
  await (await hub.client('s').open()).call('echo')
  await edit(w.scripted('s', { instructions: 'new' }, { shared: true }))
  expect((await hub.client('s').initialize()).answer.result.instructions).toBe('new')
  await edit(sdkEntry(w, 'modern'))
  expect(await (await hub.client().open()).call('mcp', { tool: 's__era' })).toBe('modern')
})

test.for([true, false])(
  'a modern-only server with a catalog sleeps through discovery, shared: %s',
  async (shared, { w }) => {
    const _meta = { 'io.modelcontextprotocol/clientInfo': { name: 'claude-code', version: '2' } }
    const entry = { ...sdkEntry(w, 'modern'), shared }
    const discover = async () => {
      const hub = await startHub(w, [entry])
      for (const method of ['server/discover', 'tools/list'])
        expect((await hub.client('s').modern(method, { _meta })).status).toBe(200)
      await eventually(() => expect(w.starts('s').filter(isAlive)).toEqual([]))
      return w.starts('s').length
    }
    expect(await discover()).toBe(await discover())
  },
)
