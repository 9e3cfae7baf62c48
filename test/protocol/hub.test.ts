import { startHub } from '../support/hub.ts'
import { textOf } from '../support/peer.ts'
import { eventually, expect, test } from '../support/test.ts'
import { EVERYTHING, form } from './support.ts'

test("a shared legacy server's question never reaches another stateless client", async ({ w }) => {
  const hub = await startHub(w, [w.scripted('s', {}, { shared: true })])
  const _meta = { 'io.modelcontextprotocol/clientCapabilities': EVERYTHING }
  const call = async (tool: string, args: object, more = {}) =>
    (await hub.client().modern('tools/call', { name: 'mcp', arguments: { tool, args }, _meta, ...more })).answer.result

  const { inputRequests, requestState } = await call('s__ask', form())
  expect(inputRequests.q1.params.message).toBe('Server "s" asks: Who?')
  const other = await call('s__ask', form())
  expect(other.inputRequests).toBeUndefined()
  expect(textOf(other)).not.toContain('accept')
  const inputResponses = { q1: { action: 'accept', content: {} } }
  expect(textOf(await call('s__ask', form(), { requestState, inputResponses }))).toContain('accept')
})

test('a session of the hub is asked on the stream of its call', async ({ w }) => {
  const client = await (await startHub(w, [w.scripted('s')])).client().open(EVERYTHING)
  const calling = client.call('mcp', { tool: 's__ask', args: form() })
  const { id } = await eventually(() => client.messages.find(({ method }) => method === 'elicitation/create') ?? Promise.reject())
  await client.send({ id, result: { action: 'accept', content: {} } })
  expect(await calling).toContain('accept')
})
