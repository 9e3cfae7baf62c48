import { startHub } from '../support/hub.ts'
import { MODERN_META } from '../support/peer.ts'
import { eventually, expect, test } from '../support/test.ts'

const MODERN = { 'server/discover': { supportedVersions: ['2026-07-28'], capabilities: { tools: {} } } }
const line = (message: object) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`

test("a task's progress and status reach the session that made it, on a shared server", async ({ w }) => {
  const hub = await startHub(w, [w.scripted('s', {}, { shared: true })])
  const [owner, other] = [await hub.client('s').open(), await hub.client('s').open()]
  for (const client of [owner, other]) void client.listen()
  const result = { task: { taskId: 't', status: 'working' } }
  await owner.request('tools/call', {
    name: 'reply',
    arguments: { result },
    task: {},
    _meta: { progressToken: 'mine' },
  })
  const { progressToken } = w.received('s', 'tools/call')[0].params._meta
  await other.call('notify', { method: 'notifications/progress', params: { progressToken, progress: 1 } })
  await other.call('notify', {
    method: 'notifications/tasks/status',
    params: { taskId: 't', status: 'completed' },
  })
  const heard = (client: typeof owner) => client.messages.flatMap(({ params }) => params ?? [])
  await eventually(() => expect(heard(owner)).toMatchObject([{ progressToken: 'mine' }, { taskId: 't' }]))
  expect(heard(other)).toEqual([])
})

test('a listen that the server tears down ends with a result that names it', async ({ w }) => {
  const hub = await startHub(w, [
    w.scripted('s', { answers: { ...MODERN, 'subscriptions/listen': null } }, { stateless: true }),
  ])
  const notifications = { resourceSubscriptions: ['a://a'] }
  const listening = hub.client('s').modern('subscriptions/listen', { notifications }, {}, undefined, 'mine')
  const requestId = await eventually(() => w.received('s', 'subscriptions/listen')[0].id)
  const text = line({ method: 'notifications/cancelled', params: { requestId } })
  await hub.client('s').modern('tools/call', { name: 'print', arguments: { text, answer: 'done' } })
  expect((await listening).answer.result).toEqual({
    resultType: 'complete',
    _meta: { 'io.modelcontextprotocol/subscriptionId': 'mine' },
  })
})

test('a modern client gets none of the codes that its era forbids', async ({ w }) => {
  const client = (await startHub(w, [w.scripted('s', {}, { shared: true })])).client('s')
  const codeFor = async (code: number) =>
    (await client.modern('tools/call', { name: 'refuse', arguments: { code, message: 'no' } })).answer.error
      .code
  expect([await codeFor(-32002), await codeFor(-32042), await codeFor(7)]).toEqual([-32602, -32603, 7])
})

test('a mirrored integer is compared as a number, and a header must be ASCII', async ({ w }) => {
  const tools = [
    { name: 'echo', inputSchema: { type: 'object', properties: { a: { 'x-mcp-header': 'A' } } } },
  ]
  const client = (
    await startHub(w, [w.scripted('s', { answers: MODERN, tools }, { stateless: true })])
  ).client('s')
  const statusFor = async (a: unknown, header: string) => {
    const body = {
      id: 1,
      method: 'tools/call',
      params: { name: 'echo', arguments: { a }, _meta: MODERN_META },
    }
    const standard = { 'mcp-protocol-version': '2026-07-28', 'mcp-method': 'tools/call', 'mcp-name': 'echo' }
    // With a buffer, Node writes the headers as Latin-1, which is also how it reads them.
    return (
      await client.send(Buffer.from(line(body).replace('"LONG"', '9007199254740993')), {
        ...standard,
        'mcp-param-a': header,
      })
    ).status
  }
  expect([await statusFor(42, '42.0'), await statusFor('é', '=?base64?w6k=?=')]).toEqual([200, 200])
  expect(await statusFor('LONG', '9007199254740993')).toBe(200)
  expect([await statusFor(42, '42.5'), await statusFor('42', '42.0'), await statusFor('é', 'é')]).toEqual([
    400, 400, 400,
  ])
})
