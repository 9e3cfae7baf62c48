import { configure, credentials, login, protectedServer, startLogin } from '../auth/support.ts'
import { LAZY_MCP } from '../support/paths.ts'
import { eventually, expect, test } from '../support/test.ts'
import type { Workspace } from '../support/workspace.ts'
import { atEachStep, failingDisk, KINDS } from './disk.ts'

const WHOAMI = { tool: 'p__whoami' }

async function signedIn(w: Workspace) {
  const { state, entry } = await protectedServer(w)
  configure(w, entry)
  await login(w)
  const disk = failingDisk(w)
  const peer = w.peer([...LAZY_MCP, 'serve'], disk)
  await peer.initialize()
  expect(await peer.ask(WHOAMI)).toBe('ann')
  return { state, disk, peer }
}

async function loginOn(w: Workspace, env: object) {
  const { page, ended } = startLogin(w, ['p'], env)
  await fetch(await page()).catch(() => 'it was killed before it answered')
  return ended
}

test.for(KINDS)(
  'a renewed token that meets %s is used, and saved when the disk allows',
  async (kind, { w }) => {
    const { state, disk, peer } = await signedIn(w)
    disk.fail(kind, 1, true)
    for (const refreshes of [1, 2]) {
      state.access.clear()
      expect([await peer.ask(WHOAMI), state.refreshes]).toEqual(['ann', refreshes])
    }
    expect(peer.stderr).toContain('kept in memory')

    // Its refresh token is spent, and a second use would end the sign-in.
    const other = w.cli(['call', 'p__whoami'])
    const refused = state.atServer.length
    await eventually(() => expect(state.atServer.length).toBeGreaterThan(refused))
    disk.heal()
    expect([(await other).stdout, state.refreshes]).toEqual(['ann\n', 2])
    expect(credentials(w).map(({ text }) => JSON.parse(text).signIn.tokens.refresh)).toEqual([
      state.issued.at(-1),
    ])
  },
)

test('a command that meets one refused rename has saved its token when it exits', async ({ w }) => {
  const { state, disk } = await signedIn(w)
  state.access.clear()
  disk.fail('EPERM', 4)
  expect((await w.cli(['call', 'p__whoami'], disk)).stderr).toContain('kept in memory')
  state.access.clear()
  expect([(await w.cli(['call', 'p__whoami'])).stdout, state.refreshes]).toEqual(['ann\n', 2])
})

test('a command does not spend a refresh token that it could not replace on disk', async ({ w }) => {
  const { state, disk } = await signedIn(w)
  state.access.clear()
  disk.fail('ENOSPC', 1, true)
  expect(await w.cli(['call', 'p__whoami'], disk)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('the disk is full'),
  })
  expect(state.refreshes).toBe(0)
  expect((await w.cli(['call', 'p__whoami'])).stdout).toBe('ann\n')
})

test('logout with a config that does not load deletes nothing', async ({ w }) => {
  await signedIn(w)
  expect((await w.cli(['logout', 'p', '--config', 'mistyped.yml'])).code).toBe(2)
  expect(credentials(w)).toHaveLength(1)
})

test('a logout is not undone by tokens that waited to be saved', async ({ w }) => {
  const { state, disk, peer } = await signedIn(w)
  disk.fail('ENOSPC', 1, true)
  state.access.clear()
  expect(await peer.ask(WHOAMI)).toBe('ann')
  expect((await w.cli(['logout', 'p'])).code).toBe(0)
  disk.heal()
  expect(await peer.ask(WHOAMI)).toContain('`lazy-mcp login p`')
  await peer.close()
  expect(credentials(w).filter(({ text }) => text.includes('signIn'))).toEqual([])
})

test.for(KINDS)(
  'a login that meets %s at any step says so, and the earlier one stays',
  async (kind, { w }) => {
    const { entry } = await protectedServer(w)
    configure(w, entry)
    await login(w)
    let failures = 0
    await atEachStep(w, kind, async (disk) => {
      const before = credentials(w)
      const { code, stderr } = await loginOn(w, disk.env)
      if (code === 0) return
      failures++
      expect(stderr).toContain('cannot be written')
      expect(credentials(w)).toEqual(before)
    })
    expect(failures).toBeGreaterThan(0)
    expect((await w.cli(['call', 'p__whoami'])).stdout).toBe('ann\n')
  },
)

test('logout removes the tokens that a killed login left', async ({ w }) => {
  configure(w, (await protectedServer(w)).entry)
  const disk = failingDisk(w)
  disk.fail('SIGKILL')
  expect((await loginOn(w, disk.env)).code).toBeNull()
  expect((await w.run(['grep', '-rl', 'refresh', 'home/.local'])).stdout).toMatch(/\.tmp\n$/)
  expect((await w.cli(['logout', 'p'])).code).toBe(0)
  expect(credentials(w)).toEqual([])
})

test('logout reaches the sign-in of an entry that was removed', async ({ w }) => {
  const { state, entry } = await protectedServer(w)
  configure(w, entry)
  await login(w)
  configure(w)
  expect(await w.cli(['logout', 'p'])).toEqual({ code: 0, stdout: 'Signed out of "p".\n', stderr: '' })
  expect([credentials(w), state.access.size, state.refresh.size]).toEqual([[], 0, 0])
  expect((await w.cli(['logout', 'p'])).code).toBe(2)
})

test('logout names a sign-in that the entry had under another URL, and leaves it', async ({ w }) => {
  const { entry } = await protectedServer(w)
  configure(w, entry)
  await login(w)
  configure(w, { ...entry, url: `${entry.url}/v2` })
  expect((await w.cli(['logout', 'p'])).stderr).toContain(credentials(w)[0].path)
})
