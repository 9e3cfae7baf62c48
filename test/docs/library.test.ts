import { join } from 'node:path'
import type * as Library from '../../src/library/api.d.ts'
import { ROOT } from '../support/paths.ts'
import { textOf } from '../support/peer.ts'
import { isAlive } from '../support/processes.ts'
import { eventually, expect, test } from '../support/test.ts'
import type { Workspace } from '../support/workspace.ts'

// What docs/library.md promises, of the built entry.
const { openGateway }: typeof Library = await import(join(ROOT, 'dist/library.js'))

async function open(w: Workspace, config: Library.GatewayOptions['config'], log = (_: string) => {}) {
  const gateway = await openGateway({ config, env: { ONLY: 'this' }, cacheFolder: w.cache, log })
  w.onDispose(gateway.close)
  return gateway
}

test('a server sleeps until called, gets the given environment, and ends at close', async ({ w }) => {
  const logged: string[] = []
  const gateway = await open(w, w.config([w.scripted('s'), { serverName: 'bad' }]), (line) =>
    logged.push(line),
  )
  expect([gateway.tool.name, w.starts('s'), logged]).toEqual(['mcp', [], [expect.stringContaining('bad')]])
  expect(textOf(await gateway.call({ tool: 's__env', args: { name: 'ONLY' } }))).toContain('"value":"this"')
  await gateway.close()
  expect(w.starts('s').map(isAlive)).toEqual([false])
})

test('a call that is not approved does not run, and one that is can be cancelled', async ({ w }) => {
  const gateway = await open(w, { servers: [w.scripted('s')] })
  for (const approve of [() => false, () => Promise.reject(new Error('no'))])
    expect((await gateway.call({ tool: 's__wipe' }, { approve })).isError).toBe(true)
  expect(w.received('s', 'tools/call')).toEqual([])

  const stop = new AbortController()
  const options = { approve: () => true, signal: stop.signal, onProgress: () => stop.abort() }
  const result = await gateway.call({ tool: 's__sleep', args: { ms: 600_000, steps: 6000 } }, options)
  expect(result.isError).toBe(true)
  await eventually(() => expect(w.received('s', 'notifications/cancelled')).toHaveLength(1))
})

test('long numbers keep their digits, and long text is paged', async ({ w }) => {
  const gateway = await open(w, { servers: [w.scripted('s')] })
  const mirrored = await gateway.call('{"tool": "s__mirror", "args": {"id": 12345678901234567891}}')
  expect(textOf(mirrored)).toContain('"id":12345678901234567891')
  expect(mirrored.structuredContent).toMatchObject({ params: { arguments: { id: '12345678901234567891' } } })
  const cut = textOf(await gateway.call({ tool: 's__big', args: { unit: 'x', times: 60_000 } }))
  expect(textOf(await gateway.call(/mcp\((\{.*?\})\)/.exec(cut)![1]))).toMatch(/x{8000}/)
})

test('only the conversation that used a process hears that its state was lost', async ({ w }) => {
  const gateway = await open(w, { servers: [w.scripted('s')] })
  const [first, second] = [{ conversation: {} }, { conversation: {} }]
  await gateway.call({ tool: 's__crash' }, first)
  expect(textOf(await gateway.call({ tool: 's__wipe' }, second))).toBe('wiped')
  expect((await gateway.call({ tool: 's__wipe' }, first)).isError).toBe(true)
})

test('a missing file or a failed required server rejects, and leaves nothing running', async ({ w }) => {
  await expect(open(w, w.path('none.yml'))).rejects.toThrow('no such config file')
  const required = { serverName: 'gone', command: '/no/such/program', failOnStartupError: true }
  const servers = [w.scripted('s', {}, { lifecycle: 'eager' }), required]
  await expect(open(w, { servers })).rejects.toThrow('failOnStartupError')
  expect(w.starts('s').filter(isAlive)).toEqual([])
})
