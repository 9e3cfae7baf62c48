import { resolveConfig } from '../../src/config/resolve.ts'
import { registerSettings } from '../../src/dsh/settings.ts'
import { Gateway } from '../../src/gateway/gateway.ts'
import { eventually, expect, test } from '../support/test.ts'
import type { Workspace } from '../support/workspace.ts'

/** Mounts the settings on a stand-in for the route API of DSH 0.1.5, which cannot be installed. */
function mount(w: Workspace, server: object) {
  const config = resolveConfig({ servers: [server] }, { locate: () => '' })
  const gateway = new Gateway(config, { inherited: {}, cacheFolder: w.cache, log() {} })
  const routes: any[] = []
  const connection = { fetch: { register: (route) => routes.push(route) } }
  const host = { connection, effect: (run) => run(), inject: (_names, apply) => apply(host) }
  registerSettings(host as any, gateway)
  const ask = async (call: string, input: object) => {
    const [route] = routes
    const body = JSON.stringify({ call, input })
    return (await route.fetch(new Request(`http://127.0.0.1${route.path}`, { method: 'POST', body }))).json()
  }
  return { gateway, ask }
}

test("a person's search promotes no tool into the model's list", async ({ w }) => {
  const { gateway, ask } = mount(w, w.scripted('a', {}, { directTools: 'search' }))
  w.onDispose(() => gateway.close())
  expect((await ask('search', { query: 'echo' })).value.hits[0].name).toBe('a__echo')
  expect(gateway.directTools.list()).toEqual([])
})

test('Stop is refused during a call', async ({ w }) => {
  const { gateway, ask } = mount(w, w.scripted('a'))
  w.onDispose(() => gateway.close())
  const cancel = new AbortController()
  const calling = gateway.handle(
    { tool: 'a__sleep', args: { ms: 50_000 } },
    { identity: {}, signal: cancel.signal },
  )
  await eventually(() => expect(w.received('a', 'tools/call')).toHaveLength(1))
  expect((await ask('act', { action: 'stop', server: 'a' })).error.message).toContain('is in a call')
  cancel.abort()
  await calling
  expect((await ask('act', { action: 'stop', server: 'a' })).value.servers[0].state).toBe('asleep')
})
