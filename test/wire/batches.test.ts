import { dormant } from '../proxy/support.ts'
import { describe, eventually, expect, test } from '../support/test.ts'
import type { Workspace } from '../support/workspace.ts'

const MODES = {
  wrapper: {
    open: (w: Workspace) => dormant(w),
    call: (name: string, args = {}) => ({ name, arguments: args }),
  },
  serve: {
    open: (w: Workspace) => w.serve([w.scripted('s')]),
    call: (name: string, args = {}) => ({ name: 'mcp', arguments: { tool: `s__${name}`, args } }),
  },
}
const message = (fields: object) => ({ jsonrpc: '2.0', ...fields })
const invalid = (id: unknown) => ({ id, error: { code: -32600 } })

describe.for(Object.keys(MODES))('%s', (mode) => {
  const { open, call } = MODES[mode]

  test('a batch gets one array, with an error for each item that is no message', async ({ w }) => {
    const peer = await open(w)
    const batch = [
      7,
      [message({ id: 'nested', method: 'ping' })],
      { id: 'old', method: 'ping' },
      message({ id: 'a', method: 'ping' }),
      message({ method: 'notifications/roots/list_changed' }),
      message({ id: 'b', method: 'tools/call', params: call('echo') }),
    ]
    peer.send(JSON.stringify(batch))
    await peer.answerTo('b')
    expect(JSON.parse(peer.lines.at(-1)!)).toMatchObject([
      invalid(null),
      invalid(null),
      invalid('old'),
      { id: 'a', result: {} },
      { id: 'b', result: {} },
    ])
  })

  test('a cancelled request does not hold up its batch, and notifications alone get no answer', async ({
    w,
  }) => {
    const peer = await open(w)
    const slow = message({ id: 'slow', method: 'tools/call', params: call('sleep', { ms: 60_000 }) })
    const before = peer.lines.length
    peer.send(JSON.stringify([slow, message({ id: 'a', method: 'ping' })]))
    await eventually(() => expect(w.received('s', 'tools/call')).toHaveLength(1))
    peer.send(JSON.stringify([message({ method: 'notifications/cancelled', params: { requestId: 'slow' } })]))
    await peer.request('ping', undefined, 'last')
    const answers = peer.lines.slice(before).map((line) => JSON.parse(line))
    expect(answers.filter(({ method }) => !method)).toMatchObject([[{ id: 'a' }], { id: 'last' }])
  })

  test('JSON that is no request is an invalid request, under its id if it has one', async ({ w }) => {
    const peer = await open(w)
    for (const [line, id] of [
      ['[]', null],
      ['"ping"', null],
      ['{"id":71,"method":"ping"}', 71],
      ['{"jsonrpc":"2.0","id":72,"method":5}', 72],
    ]) {
      peer.send(line)
      await peer.answerTo(id)
      expect(JSON.parse(peer.lines.at(-1)!)).toMatchObject(invalid(id))
    }
  })
})
