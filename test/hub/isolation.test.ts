import { setTimeout as sleep } from 'node:timers/promises'
import fc from 'fast-check'
import pLimit from 'p-limit'
import { startHub } from '../support/hub.ts'
import { fixture } from '../support/paths.ts'
import { isAlive } from '../support/processes.ts'
import { expect, test } from '../support/test.ts'

/** A small server that puts the caller's tag into its progress, its question and its answer, and logs each call. */
const TAGGING = `
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }))
const log = (event) => require('fs').appendFileSync('s.log', JSON.stringify(event) + '\\n')
const replies = new Map()
log({ started: process.pid })
require('readline').createInterface({ input: process.stdin }).on('line', async (line) => {
  const { id, method, params, result } = JSON.parse(line)
  if (!method) return replies.get(id)(result)
  if (method === 'initialize') return send({ id, result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 's', version: '1' } } })
  if (method === 'tools/list') return send({ id, result: { tools: [{ name: 'tag', inputSchema: { type: 'object' }, annotations: { readOnlyHint: true } }] } })
  if (method !== 'tools/call') return
  const { tag } = params.arguments
  log({ ran: tag })
  send({ method: 'notifications/progress', params: { progressToken: params._meta.progressToken, progress: 1, message: tag } })
  send({ id: replies.size, method: 'elicitation/create', params: { message: tag, requestedSchema: { type: 'object', properties: {} } } })
  const reply = await new Promise((resolve) => replies.set(replies.size, resolve))
  setTimeout(() => send({ id, result: { content: [{ type: 'text', text: tag + ' ' + (reply?.content?.tag ?? tag) }] } }), 40)
})`

test('200 sessions, with servers killed at random: each call is answered once, and nothing strays', {
  timeout: 240_000,
}, async ({ w }) => {
  const launch = {
    command: process.execPath,
    args: [w.write('tagging.cjs', TAGGING)],
    reconnect: { maxAttempts: 1000 },
  }
  const hub = await startHub(w, {
    failureBackoffMs: 0,
    servers: [
      { serverName: 'own', ...launch },
      { serverName: 'shared', shared: true, ...launch },
    ],
  })
  const clients = Array.from({ length: 200 }, (_, n) => {
    const server = n % 2 ? 'own' : 'shared'
    return { n, server, viaGateway: n % 8 < 2, client: hub.client(n % 8 < 2 ? undefined : server) }
  })
  // Lists both servers, so that opening the other sessions starts nothing.
  for (const { client } of clients.slice(2, 4))
    await (await client.open({ elicitation: {} })).request('tools/list')
  await Promise.all(clients.map(({ client }) => client.session ?? client.open({ elicitation: {} })))

  let isDone = false
  const killing = (async () => {
    for (const pick of fc.sample(fc.nat(11), { seed: 7, numRuns: 2000 })) {
      if (isDone) return
      await sleep(150)
      const pid = w.starts('s').at(-1 - pick)
      if (pid) kill(pid)
    }
  })()
  const outcomes = await pLimit(24).map(clients, async ({ n, server, viaGateway, client }) => {
    client.onMessage = ({ id, method, params }) => {
      if (method === 'elicitation/create')
        void client.send({
          id,
          result: { action: 'accept', content: { tag: /<[^>]*>/.exec(params.message)![0] } },
        })
    }
    const texts = await Promise.all(
      [0, 1, 2].map((call) => {
        const args = { tag: `<${n}.${call}>` }
        return client.call(viaGateway ? 'mcp' : 'tag', viaGateway ? { tool: `${server}__tag`, args } : args, {
          progressToken: call,
        })
      }),
    )
    await client.send(undefined, {}, 'DELETE')
    return texts
  })
  isDone = true
  await killing

  for (const { n, client } of clients) {
    const tags = JSON.stringify(client.messages).match(/<\d+\.\d>/g) ?? []
    expect(tags.filter((tag) => !tag.startsWith(`<${n}.`))).toEqual([])
    const ids = client.messages.filter(({ id, method }) => id !== null && !method).map(({ id }) => id)
    expect(new Set(ids).size).toBe(ids.length)
    for (const { params } of client.notifications('notifications/progress'))
      expect(params.message).toBe(`<${n}.${params.progressToken}>`)
    for (const [call, text] of outcomes[n].entries())
      expect(text).toMatch(new RegExp(`^<${n}.${call}> <${n}.${call}>|SIGKILL`))
  }
  const ran = w.events('s').flatMap((event) => event.ran ?? [])
  expect(new Set(ran).size).toBe(ran.length)
  const failed = outcomes.flat().filter((text) => text.includes('SIGKILL')).length
  expect([failed > 0, failed < 600]).toEqual([true, true])
})

test.for([
  ['both', {}, 400],
  ['both', { stateless: true }, 200],
  ['modern', {}, 200],
] as const)(
  'a modern client is sent to a session of its own where it can have one, whatever its name: %s, %j',
  async ([eras, fields, status], { w }) => {
    const args = [fixture('sdk-server.js'), eras, w.path('s.log')]
    const hub = await startHub(w, [{ serverName: 's', command: process.execPath, args, ...fields }])
    const _meta = { 'io.modelcontextprotocol/clientInfo': { name: 'claude-code', version: '2' } }
    expect((await hub.client('s').modern('server/discover', { _meta })).status).toBe(status)
    if (status === 400) expect(w.starts('s').filter(isAlive)).toEqual([])
    expect((await hub.client('s').modern('server/discover')).status).toBe(status)
  },
)

function kill(pid: number) {
  try {
    process.kill(pid, 'SIGKILL')
  } catch {
    // It has ended already.
  }
}
