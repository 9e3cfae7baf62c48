import { sleep } from '../../src/support/time.ts'
import { startHub } from '../support/hub.ts'
import { LAZY_MCP } from '../support/paths.ts'
import { expect, test } from '../support/test.ts'
import type { Workspace } from '../support/workspace.ts'
import { configure, filesIn, login, protectedServer } from './support.ts'

async function setUp(w: Workspace) {
  const server = await protectedServer(w)
  configure(w, server.entry)
  const serve = async () => {
    const peer = w.peer([...LAZY_MCP, 'serve'])
    await peer.initialize()
    return peer
  }
  return { ...server, serve }
}

const WHOAMI = { tool: 'p__whoami' }

test('a running gateway takes a login at its next call, with no backoff, and then a logout', async ({
  w,
}) => {
  const peer = await (await setUp(w)).serve()
  for (const _try of [1, 2]) expect(await peer.ask(WHOAMI)).toContain('`lazy-mcp login p`')
  await login(w)
  expect(await peer.ask(WHOAMI)).toBe('ann')
  await w.cli(['logout', 'p'])
  expect(await peer.ask(WHOAMI)).toContain('`lazy-mcp login p`')
})

test('processes that all meet an expired token refresh it once, and each call runs once', async ({ w }) => {
  const { state, serve } = await setUp(w)
  await login(w)
  const peers = await Promise.all([1, 2, 3, 4].map(serve))
  for (const peer of peers) await peer.ask({ connect: 'p' })
  state.tokenDelayMs = 300
  for (const round of [1, 2, 3]) {
    state.access.clear()
    const answers = await Promise.all(peers.flatMap((peer) => [1, 2, 3].map(() => peer.ask(WHOAMI))))
    expect(answers).toEqual(Array(12).fill('ann'))
    expect([state.refreshes, state.calls]).toEqual([round, 12 * round])
  }
})

test('a token is renewed before it expires, and the catalog stays', async ({ w }) => {
  const { state } = await setUp(w)
  state.expiresIn = 1
  await login(w)
  await sleep(600)
  state.expiresIn = 3600
  const before = state.refreshes
  expect((await w.cli(['call', 'p__whoami'])).stdout).toBe('ann\n')
  expect(state.refreshes).toBe(before + 1)
  state.atServer = []
  expect((await w.cli(['search', '--server', 'p'])).stdout).toContain('p__only_ann')
  expect(state.atServer).toEqual([])
})

test('a refresh whose answer has null fields keeps its new tokens', async ({ w }) => {
  const { state } = await setUp(w)
  await login(w)
  state.granted = { scope: null, id_token: null, expires_in: null }
  for (const refreshes of [1, 2]) {
    state.access.clear()
    expect([(await w.cli(['call', 'p__whoami'])).stdout, state.refreshes]).toEqual(['ann\n', refreshes])
  }
})

test('an outage of the authorization server loses nothing, and a dead grant asks for a login', async ({
  w,
}) => {
  const { state, serve } = await setUp(w)
  await login(w)
  const peer = await serve()
  await peer.ask({ connect: 'p' })
  state.access.clear()
  state.tokenStatus = 503
  const failed = await peer.ask(WHOAMI)
  expect(failed).toMatch(/could not be renewed.*HTTP 503.*\[hidden refresh token\].*did not run/)
  state.tokenStatus = 200
  expect(await peer.ask(WHOAMI)).toBe('ann')

  state.access.clear()
  state.refresh.clear()
  state.allowsAnyone = true
  for (const _try of [1, 2])
    expect(await peer.ask(WHOAMI)).toMatch(/has expired. Run `lazy-mcp login p`.*did not run/)
  await login(w)
  expect(await peer.ask(WHOAMI)).toBe('ann')
})

test('a call that lacks a scope makes the next login ask for it too', async ({ w }) => {
  const { state, serve } = await setUp(w)
  await login(w)
  const peer = await serve()
  expect(await peer.ask({ tool: 'p__write' })).toMatch(/more permissions.*`lazy-mcp login p`/)
  expect(await peer.ask(WHOAMI)).toBe('ann')
  await login(w)
  expect(state.authorizations.map(({ scope }) => scope)).toEqual(['read', 'read write'])
  expect(await peer.ask({ tool: 'p__write' })).toBe('ann')
})

test('a catalog never crosses accounts, in a running gateway or a new one', async ({ w }) => {
  const { state, serve } = await setUp(w)
  state.allowsAnyone = true
  const running = await serve()
  const expectOnly = async (user: string) => {
    for (const peer of [running, await serve()]) {
      expect((await peer.ask({ search: '', server: 'p' })).match(/only_\w+/g)).toEqual([`only_${user}`])
      expect(await peer.ask(WHOAMI)).toBe(user)
    }
  }
  await expectOnly('anyone')
  for (const user of ['ann', 'bob']) {
    state.user = user
    await login(w)
    await expectOnly(user)
  }
  await w.cli(['logout', 'p'])
  await expectOnly('anyone')
})

test('direct tools go with their account', async ({ w }) => {
  const { entry, serve } = await setUp(w)
  configure(w, { ...entry, directTools: true })
  const peer = await serve()
  expect(await peer.toolNames()).toEqual(['mcp'])
  await login(w)
  expect(await peer.toolNames()).toContain('p__only_ann')
  await w.cli(['logout', 'p'])
  expect(await peer.toolNames()).toEqual(['mcp'])
})

test('the command in an error names a config that is not the default', async ({ w }) => {
  const file = w.write('my servers.json', { servers: [(await protectedServer(w)).entry] })
  expect((await w.cli(['connect', 'p', '--config', 'my servers.json'])).stderr).toContain(
    `\`lazy-mcp login p --config '${file}'\``,
  )
})

test("a hub's session follows the sign-in under the server's own names", async ({ w }) => {
  const { state, entry } = await setUp(w)
  const hub = await startHub(w, [entry])
  expect((await hub.client('p').initialize()).answer.error.message).toContain('`lazy-mcp login p --config')
  await login(w)
  const session = await hub.client('p').open()
  for (const user of ['ann', 'bob']) {
    state.user = user
    await login(w)
    for (const client of [session, await hub.client('p').open()]) {
      expect(JSON.stringify(await client.request('tools/list')).match(/only_\w+/g)).toEqual([`only_${user}`])
      expect(await client.call('whoami')).toBe(user)
    }
  }
  for (const token of state.issued) expect(JSON.stringify(filesIn(w.cache))).not.toContain(token)
})
