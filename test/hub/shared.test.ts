import { whole } from '../protocol/support.ts'
import { startHub } from '../support/hub.ts'
import { eventually, expect, test } from '../support/test.ts'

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
