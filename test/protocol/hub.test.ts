import { startHub } from '../support/hub.ts'
import { textOf } from '../support/peer.ts'
import { eventually, expect, test } from '../support/test.ts'
import { EVERYTHING, form, whole } from './support.ts'

test('stateless clients of one server are each asked by their own capabilities', async ({ w }) => {
  const hub = await startHub(w, [whole(w, 's', 'modern', { shared: true })])
  const call = async (capabilities: object, tool: string, more = {}) => {
    const _meta = { 'io.modelcontextprotocol/clientCapabilities': capabilities }
    const params = { name: 'mcp', arguments: { tool, args: { question: form() } }, _meta, ...more }
    return (await hub.client().modern('tools/call', params)).answer.result
  }
  const names = ['a', 'b']
  const asked = await Promise.all(names.map(() => call(EVERYTHING, 's__ask')))
  expect(textOf(await call({}, 's__declared'))).toBe('{}')
  for (const [at, { requestState }] of asked.entries()) {
    const inputResponses = { q1: { action: 'accept', content: { name: names[at] } } }
    const result = await call(EVERYTHING, 's__ask', { requestState, inputResponses })
    expect(JSON.parse(textOf(result)).content.name).toBe(names[at])
  }
})

test('a session of the hub is asked on the stream of its call', async ({ w }) => {
  const client = await (await startHub(w, [w.scripted('s')])).client().open(EVERYTHING)
  const calling = client.call('mcp', { tool: 's__ask', args: form() })
  const { id } = await eventually(
    () => client.messages.find(({ method }) => method === 'elicitation/create') ?? Promise.reject(),
  )
  await client.send({ id, result: { action: 'accept', content: {} } })
  expect(await calling).toContain('accept')
})
