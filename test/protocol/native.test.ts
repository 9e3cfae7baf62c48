import { InMemoryTransport } from '@modelcontextprotocol/client'
import { serveStdio } from '@modelcontextprotocol/server/stdio'
import { createMcpServer } from '../../src/serve/mcp-server.ts'
import { Watches } from '../../src/serve/watches.ts'
import { isAlive } from '../support/processes.ts'
import { describe, eventually, expect, test } from '../support/test.ts'
import { connect, ERAS, gatewayOver, PAIRS, sdkClient, whole } from './support.ts'

describe.for(PAIRS)('a $client client and a $server server', ({ client: era, server }) => {
  test('lists come from the catalog, and each request finds its server', async ({ w }) => {
    const servers = [whole(w, 'a', server), whole(w, 'b', server)]
    await w.cli(['search', 'x', '--config', w.config(servers)])
    const client = sdkClient(era)
    const mcp = await connect(w, client, servers)
    expect((await client.listPrompts()).prompts.map(({ name }) => name)).toEqual(['a__greet', 'b__greet'])
    expect((await client.listResources()).resources.map(({ uri }) => uri)).toEqual([
      'a://handbook',
      'lazy-mcp://a/common://readme',
      'b://handbook',
      'lazy-mcp://b/common://readme',
    ])
    expect((await client.listResourceTemplates()).resourceTemplates).toHaveLength(2)
    expect([w.starts('a').length, w.starts('b').length]).toEqual([1, 1])

    const read = async (uri: string) => (await client.readResource({ uri })).contents[0]
    expect(await read('b://rooms/7')).toEqual({ uri: 'b://rooms/7', text: 'b read b://rooms/7' })
    expect(w.starts('a')).toHaveLength(1)
    expect(await read('lazy-mcp://a/common://readme')).toEqual({
      uri: 'lazy-mcp://a/common://readme',
      text: 'a read common://readme',
    })
    await expect(read('common://readme')).rejects.toThrow('Several servers have')
    await expect(read('unlisted://one')).rejects.toThrow('There is no known resource')
    await mcp({ tool: 'b__link' })
    expect(await read('unlisted://one')).toMatchObject({ text: 'b read unlisted://one' })

    const { messages } = await client.getPrompt({ name: 'a__greet', arguments: { who: 'Ada' } })
    expect(messages).toEqual([{ role: 'user', content: { type: 'text', text: 'Greet Ada' } }])
    await expect(client.getPrompt({ name: 'greet' })).rejects.toThrow('is ambiguous')
    const complete = async (ref) =>
      (await client.complete({ ref, argument: { name: 'x', value: 'A' } })).completion.values
    expect(await complete({ type: 'ref/prompt', name: 'a__greet' })).toEqual(['greet A'])
    expect(await complete({ type: 'ref/resource', uri: 'b://rooms/{room}' })).toEqual(['b://rooms/{room} A'])
  })

  test('list changes and log messages arrive', async ({ w }) => {
    const client = sdkClient(era)
    const heard: any[] = []
    client.fallbackNotificationHandler = async (notification) => void heard.push(notification)
    const mcp = await connect(w, client, [whole(w, 's', server)])
    await mcp({ connect: 's' })
    if (era === 'modern') await client.listen({ promptsListChanged: true, resourcesListChanged: true })
    else await client.setLoggingLevel('warning')
    heard.length = 0
    await mcp({ tool: 's__grow' })
    await eventually(() =>
      expect(heard.map(({ method }) => method).sort()).toEqual([
        'notifications/prompts/list_changed',
        'notifications/resources/list_changed',
      ]),
    )
    expect((await client.listPrompts()).prompts.map(({ name }) => name)).toContain('s__grown')
    const _meta = era === 'modern' ? { 'io.modelcontextprotocol/logLevel': 'warning' } : undefined
    await client.callTool({ name: 'mcp', arguments: { tool: 's__log' }, _meta })
    expect(heard.slice(2).map(({ params }) => params)).toEqual([
      { level: 'error', logger: 's/db', data: 'at error' },
    ])
  })

  test('a subscription keeps its server up, and outlasts a crash and a config edit', async ({ w }) => {
    const entry = whole(w, 's', server, { idleTimeout: 0.001, reconnect: { initialDelayMs: 10 } })
    const gateway = gatewayOver(w, [entry])
    const [near, far] = InMemoryTransport.createLinkedPair()
    const watches = new Watches(gateway)
    serveStdio((context) => createMcpServer(gateway, watches, context.era), { transport: far })
    const deliver = far.onmessage!
    far.onmessage = (message) => {
      watches.see(message)
      deliver(message)
    }
    const client = sdkClient(era)
    const updates: string[] = []
    client.setNotificationHandler(
      'notifications/resources/updated',
      ({ params }) => void updates.push(params.uri),
    )
    await client.connect(near)
    const uri = 'lazy-mcp://s/common://readme'
    const listen = era === 'modern' && (await client.listen({ resourceSubscriptions: [uri] }))
    if (!listen) await client.subscribeResource({ uri })
    const expectUpdates = async (starts: number) => {
      await eventually(() => expect(w.starts('s')).toHaveLength(starts))
      updates.length = 0
      await eventually(async () => {
        await client.callTool({
          name: 'mcp',
          arguments: { tool: 's__touch', args: { uri: 'common://readme' } },
        })
        expect(updates.slice(0, 2)).toEqual([uri, uri])
      })
      expect(w.starts('s')).toHaveLength(starts)
    }
    await expectUpdates(1)
    process.kill(w.starts('s')[0], 'SIGKILL')
    await expectUpdates(2)
    gateway.reconfigure(gatewayOver(w, [{ ...entry, env: { EDITED: '1' } }]).config)
    await expectUpdates(3)
    await (listen ? listen.close() : client.unsubscribeResource({ uri }))
    await eventually(() => expect(w.starts('s').filter(isAlive)).toEqual([]))
  })
})

test.for(ERAS)(
  'with no catalog, the lists of a %s client are empty and start nothing',
  async (era, { w }) => {
    const client = sdkClient(era)
    await connect(w, client, [whole(w, 's')])
    expect([(await client.listPrompts()).prompts, (await client.listResources()).resources]).toEqual([[], []])
    expect(w.starts('s')).toEqual([])
  },
)

test('a broken list costs a server neither its tools nor its sound items', async ({ w }) => {
  const answers = {
    'resources/list': {
      resources: [null, { name: 'no uri' }, { uri: 'x://1', description: null, size: 'big' }],
    },
    'prompts/list': { prompts: 3 },
  }
  const client = sdkClient('legacy')
  const mcp = await connect(w, client, [
    w.scripted('s', { capabilities: { resources: {}, prompts: {} }, answers }),
  ])
  expect(await mcp({ tool: 's__echo' })).toBe('{}')
  expect((await client.listResources()).resources).toEqual([{ uri: 'x://1', name: 's: x://1' }])
})
