import { isAlive } from '../support/processes.ts'
import { eventually, expect, test } from '../support/test.ts'
import type { Workspace } from '../support/workspace.ts'

/** A gateway whose caller has used a server that has since stopped as idle. */
async function afterIdleStop(w: Workspace, fields = {}) {
  const peer = await w.serve([w.scripted('s', {}, { idleTimeout: 0.02, ...fields })])
  await peer.ask({ tool: 's__echo' })
  await eventually(() => expect(w.starts('s').map(isAlive)).toEqual([false]))
  return peer
}

test('a destructive tool is held back once, unrun, after an idle stop', async ({ w }) => {
  const peer = await afterIdleStop(w)
  const held = await peer.mcp({ tool: 's__wipe' })
  expect(held).toMatchObject({
    isError: true,
    content: [{ text: expect.stringMatching(/state was reset.*same call will now run/) }],
  })
  expect(w.received('s', 'tools/call')).toHaveLength(1)
  expect(await peer.ask({ tool: 's__wipe' })).toBe('wiped')
})

test('a read-only tool runs with one notice, and does not use up the hold', async ({ w }) => {
  const peer = await afterIdleStop(w)
  expect(await peer.ask({ tool: 's__echo' })).toMatch(/^\{\}\n\[Server "s" was restarted.*\]$/)
  expect(await peer.ask({ tool: 's__echo' })).toBe('{}')
  expect(await peer.ask({ tool: 's__wipe' })).toMatch(/^Not run/)
})

test('connect makes the hold unnecessary', async ({ w }) => {
  const peer = await afterIdleStop(w)
  await peer.ask({ connect: 's' })
  expect(await peer.ask({ tool: 's__wipe' })).toBe('wiped')
})

test('a stateless server is never held back', async ({ w }) => {
  expect(await (await afterIdleStop(w, { stateless: true })).ask({ tool: 's__wipe' })).toBe('wiped')
})

test('a crash counts as a reset, and a start for listing does not', async ({ w }) => {
  const peer = await w.serve([w.scripted('s')])
  await peer.ask({ search: 'wipe' })
  await eventually(() => expect(w.starts('s').map(isAlive)).toEqual([false]))
  expect(await peer.ask({ tool: 's__wipe' })).toBe('wiped')
  await peer.ask({ tool: 's__crash' })
  expect(await peer.ask({ tool: 's__wipe' })).toMatch(/^Not run/)
})

test('destructive calls that were sent together are held back together', async ({ w }) => {
  const peer = await afterIdleStop(w)
  const wipe = (n: number) => peer.ask({ tool: 's__wipe', args: { n } })
  for (const answer of await Promise.all([wipe(1), wipe(2)])) expect(answer).toMatch(/^Not run/)
  expect([await wipe(1), await wipe(2)]).toEqual(['wiped', 'wiped'])
})
