import { chmodSync, lstatSync, mkdirSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs'
import { commit } from '../../src/adopt/commit.ts'
import { planRun } from '../../src/adopt/plan-run.ts'
import { maskedDiff } from '../../src/clients/preview/diff.ts'
import { applyChanges } from '../../src/config-edit/apply.ts'
import { Draft } from '../../src/config-edit/draft.ts'
import { expect, test } from '../support/test.ts'
import { adopt, adoptJson, CONFIG, inHome, parsed, RECORD, read, snapshot } from './support.ts'

const GOOD = { mcpServers: { s: { command: 'npx' } } }

test.for([
  ['.cursor/mcp.json', '{\n"mcpServers": {,}}', /mcp\.json:2:\d+: invalid JSON/],
  ['.cursor/mcp.json', '{"mcpServers": {\n"a": {},\n"a": {}}}', /mcp\.json:3:\d+: this key appears twice/],
  ['.cursor/mcp.json', '{\n"mcpServers": []}', /mcp\.json:2: mcpServers must be a map/],
  ['.codex/config.toml', '[mcp_servers.a]\n[mcp_servers.a]\n', /config\.toml:2:\d+: invalid TOML/],
  ['.codex/config.toml', '# Mine\r[mcp_servers.a]\r', /config\.toml:1:7: a line ends in CR alone/],
] as const)('a bad %s stops the run, and no file is changed', async ([name, text, message], { w }) => {
  w.write('home/.claude.json', GOOD)
  w.write(`home/${name}`, text)
  const before = snapshot(w.folder)
  expect(await adopt(w, ['--write'])).toMatchObject({ code: 2, stderr: expect.stringMatching(message) })
  expect(snapshot(w.folder)).toEqual(before)
})

test('a read-only file stops the run, and no file is changed', async ({ w }) => {
  w.write('home/.claude.json', GOOD)
  chmodSync(w.write('home/.cursor/mcp.json', GOOD), 0o444)
  const before = snapshot(w.folder)
  expect(await adopt(w, ['--write'])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/mcp\.json: the file is read-only/),
  })
  expect(snapshot(w.folder)).toEqual(before)
})

test('a file that changes between planning and writing stops the run', async ({ w }) => {
  const file = w.write('a.json', GOOD)
  await inHome(w, async () => {
    const plan = await planRun({ file, gateway: true })
    w.write('a.json', read(file).replace('npx', 'uvx'))
    const before = snapshot(w.folder)
    await expect(commit(plan)).rejects.toThrow(/a\.json:4: the file changed since it was read/)
    expect(snapshot(w.folder)).toEqual(before)
  })
})

test('a link stays a link, and the file and its backup keep their mode and encoding', async ({ w }) => {
  const bytes = Buffer.from(`\ufeff${JSON.stringify(GOOD)}`, 'utf16le')
  const target = w.write('点 files/mcp.json', bytes, 0o640)
  mkdirSync(w.path('home/.cursor'))
  symlinkSync(target, w.path('home/.cursor/mcp.json'))
  const { backups } = await adoptJson(w, ['--write'])
  expect(backups).toEqual([expect.stringMatching(/点 files\/mcp\.json\.bak-\d{8}-\d{6}-before-adopt$/)])
  expect(lstatSync(w.path('home/.cursor/mcp.json')).isSymbolicLink()).toBe(true)
  expect([target, backups[0], w.path(RECORD)].map((file) => statSync(file).mode & 0o777)).toEqual([
    0o640, 0o640, 0o600,
  ])
  expect(readFileSync(target, 'utf16le')).toMatch(/^\ufeff.*"--","npx"/)
  rmSync(backups[0])
  await adopt(w, ['--undo', '--write'])
  expect(readFileSync(target)).toEqual(bytes)
})

test.for([
  ['{"version": 2}', 'from a newer lazy-mcp'],
  ['{"version": 1', 'is damaged'],
])('an undo record that it cannot read is kept: %s', async ([text, message], { w }) => {
  w.write('home/.claude.json', GOOD)
  const record = w.write(RECORD, text)
  expect(await adopt(w, ['--write'])).toMatchObject({ code: 2, stderr: expect.stringContaining(message) })
  expect(read(record)).toBe(text)
})

/** Loaded into adopt, which then dies just before its Nth rename or removal of a file. */
const KILLER = `const fs = require('fs')
let left = Number(process.env.KILL_AT)
for (const name of ['renameSync', 'rmSync']) {
  const real = fs[name]
  const counts = (path) => name === 'renameSync' || !path.endsWith('.tmp')
  fs[name] = (...args) => (counts(args[0]) && --left === 0 ? process.kill(process.pid, 'SIGKILL') : real(...args))
}
require('module').syncBuiltinESMExports()`

test.for([
  ['adopt', 'adopt', 4],
  ['adopt', 'undo', 4],
  ['undo', 'undo', 6],
] as const)(
  'killed at any write of %s, the server is not lost and %s finishes the job',
  async ([killed, then, writes], { w }) => {
    const args = { adopt: ['--gateway', '--write'], undo: ['--undo', '--write'] }
    const NODE_OPTIONS = `--require ${w.write('killer.cjs', KILLER)}`
    for (let at = 1; at <= writes; at++) {
      rmSync(w.path('home'), { recursive: true })
      const file = w.write('home/.cursor/mcp.json', GOOD)
      const state = () => snapshot(w.path('home'), /\.bak-|\.tmp$|adopt-undo/)
      const states = { undo: state(), adopt: {} }
      await adopt(w, args.adopt)
      states.adopt = state()
      if (killed === 'adopt') await adopt(w, args.undo)

      expect((await adopt(w, args[killed], { env: { NODE_OPTIONS, KILL_AT: String(at) } })).code).toBeNull()
      expect(parsed(file).mcpServers.s ?? parsed(w.path(CONFIG)).servers[0]).toMatchObject({ command: 'npx' })
      // Only the last round waits for the dead run's lock to go stale.
      if (at < writes) rmSync(w.path(RECORD, '../edits.lock'), { recursive: true })
      expect((await adopt(w, args[then])).code).toBe(0)
      expect(state()).toEqual(states[then])
      await adopt(w, args.undo)
      expect(state()).toEqual(states.undo)
    }
  },
)

test('a draft can be edited, shown and applied on its own', async ({ w }) => {
  const file = w.write('config.yml', '# Mine\nservers: []\n')
  const draft = new Draft(file, 'config')
  draft.set(['servers', 0], { serverName: 's', env: { TOKEN: 'hunter2' } })
  expect(maskedDiff(draft.before, draft.value)).toContain('+  env: {TOKEN: "[hidden]"}')
  await inHome(w, () => applyChanges([draft.change()!], { purpose: 'save' }))
  expect(read(file)).toBe('# Mine\nservers:\n  - serverName: s\n    env:\n      TOKEN: hunter2\n')
})

test('the backup of a file that git ignores cannot be committed', async ({ w }) => {
  w.write('project/.gitignore', '.mcp.json\n')
  const file = w.write('project/deep/.mcp.json', GOOD)
  const git = (...args: string[]) => w.run(['git', ...args], { cwd: w.path('project') })
  await git('init')
  const { backups } = await adoptJson(w, ['--file', file, '--write'])
  expect(JSON.parse(read(backups[0]))).toEqual(GOOD)
  expect((await git('status', '--short')).stdout).toBe('?? .gitignore\n')
})
