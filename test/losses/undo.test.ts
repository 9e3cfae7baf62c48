import { rmSync } from 'node:fs'
import { adopt, adoptJson, CONFIG, parsed, read } from '../adopt/support.ts'
import { expect, test } from '../support/test.ts'

const KEPT = { command: 'kept' }
const SERVERS = { mcpServers: { gone: { command: 'gone' }, kept: KEPT } }
const MOVED = { serverName: 'kept', ...KEPT }

test.for([
  ['deleted', [MOVED]],
  ['disabled', [{ serverName: 'gone', command: 'gone', disabled: true }, MOVED]],
  ['disabled in words', [{ serverName: 'gone', command: 'gone', disabled: 'true' }, MOVED]],
  ['not enabled', [{ serverName: 'gone', command: 'gone', enabled: false }, MOVED]],
] as const)('undo does not revive a moved server that was %s', async ([, servers], { w }) => {
  const file = w.write('home/.cursor/mcp.json', SERVERS)
  await adopt(w, ['--gateway', '--write'])
  w.write(CONFIG, { servers })
  const { code, skips } = await adoptJson(w, ['--undo', '--write'])
  expect([code, skips]).toMatchObject([0, [{ serverName: 'gone', reason: 'withdrawn' }]])
  expect(parsed(file)).toEqual({ mcpServers: { kept: KEPT } })
  expect((await adopt(w, ['--undo'])).stdout).toContain('Nothing to undo')
})

test.for(['servers:\n', '# servers: []\n', ''])(
  'with only %j left, undo removes just the gateway',
  async (text, { w }) => {
    const file = w.write('home/.cursor/mcp.json', SERVERS)
    await adopt(w, ['--gateway', '--write'])
    w.write(CONFIG, text)
    expect((await adopt(w, ['--undo', '--write'])).stdout).toContain('Next, restart Cursor.')
    expect(parsed(file)).toEqual({ mcpServers: {} })
  },
)

test('a server that was deleted, added anew and adopted again returns as the new one', async ({ w }) => {
  const file = w.write('home/.cursor/mcp.json', SERVERS)
  await adopt(w, ['--gateway', '--write'])
  w.write(CONFIG, { servers: [MOVED] })
  w.write('home/.cursor/mcp.json', { mcpServers: { ...parsed(file).mcpServers, gone: { command: 'new' } } })
  await adopt(w, ['--gateway', '--write'])
  expect((await adopt(w, ['--undo', '--write'])).code).toBe(0)
  expect(parsed(file)).toEqual({ mcpServers: { gone: { command: 'new' }, kept: KEPT } })
})

test('with our whole config deleted, undo restores every server', async ({ w }) => {
  const file = w.write('home/.cursor/mcp.json', SERVERS)
  const before = read(file)
  await adopt(w, ['--gateway', '--write'])
  rmSync(w.path(CONFIG))
  await adopt(w, ['--undo', '--write'])
  expect(read(file)).toBe(before)
})

test('a DSH row stays disabled when its server was deleted from ours', async ({ w }) => {
  const row = {
    id: 'n',
    name: '@deepseek-ai/dsh-mcp-client',
    config: { serverName: 'gone', transport: 'stdio', command: 'gone' },
  }
  const file = w.write('cordis.patch.yml', [{ insert: [row] }])
  await adopt(w, ['--file', file, '--write'])
  const [native] = parsed(file, 'patch')
  w.write('cordis.patch.yml', [native, { id: 'mcp-lazy', config: { servers: [] } }])
  expect((await adoptJson(w, ['--file', file, '--undo', '--write'])).skips).toMatchObject([
    { reason: 'withdrawn' },
  ])
  expect(parsed(file, 'patch')[0].insert).toEqual([{ ...row, disabled: true }])
})
