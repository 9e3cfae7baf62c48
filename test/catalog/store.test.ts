import {
  appendFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import { identify } from '../../src/catalog/identity.ts'
import { recordCatalog } from '../../src/catalog/record.ts'
import { readCatalog } from '../../src/catalog/store.ts'
import { secretsOf } from '../../src/transport/environment.ts'
import { expect, test } from '../support/test.ts'
import type { Workspace } from '../support/workspace.ts'

function shelf(w: Workspace, inherited = {}, fields = {}) {
  const launch: any = { transport: 'stdio', command: 'node', args: [], env: {}, envFrom: {}, ...fields }
  const place = () => ({
    folder: w.cache,
    identity: identify(launch, inherited, 'test'),
    secrets: () => secretsOf(launch, inherited),
  })
  return {
    read: () => readCatalog(place())?.json,
    record: (json: string) => recordCatalog(place(), json, json),
  }
}

const files = (w: Workspace) => readdirSync(w.cache).map((name) => join(w.cache, name))

test('all that can change the answer makes a new launch', ({ w }) => {
  shelf(w, { A: '1' }).record('x')
  expect(shelf(w, { A: '1', CLAUDE_CODE_SESSION_ID: 'any', TMUX_PANE: '%3' }).read()).toBe('x')
  for (const inherited of [{}, { A: '2' }, { A: '1', B: '' }])
    expect(shelf(w, inherited).read()).toBeUndefined()
  for (const fields of [
    { command: 'deno' },
    { args: ['a'] },
    { cwd: w.folder },
    { env: { B: '1' } },
    { envFrom: { B: 'true' } },
  ]) {
    expect(shelf(w, { A: '1' }, fields).read()).toBeUndefined()
  }
})

test('a folder that the client makes for each launch does not count in PATH', ({ w }) => {
  const launch = (folder: string) => shelf(w, { PATH: `${folder}:${w.env.PATH}` })
  launch('/u/.codex/tmp/codex-arg0SU2fpe').record('x')
  expect([launch('/u/.codex/tmp/codex-arg0rW4A31').read(), launch('/u/bin').read()]).toEqual(['x', undefined])
})

test('a remote server belongs to its URL and headers, whatever the environment', ({ w }) => {
  const remote = (url: string, headers = {}, inherited = {}) =>
    shelf(w, inherited, { transport: 'streamable-http', url, headers })
  remote('http://127.0.0.1/a').record('x')
  expect(remote('http://127.0.0.1/a', {}, { A: '1' }).read()).toBe('x')
  expect([remote('http://127.0.0.1/b').read(), remote('http://127.0.0.1/a', { Team: 'b' }).read()]).toEqual([
    undefined,
    undefined,
  ])
})

test('an edited script is a new launch, and a changed data file is not', ({ w }) => {
  const server = shelf(w, {}, { args: [w.write('server.mjs', '// one'), w.write('data.db', 'a')] })
  server.record('x')
  w.write('data.db', 'ab')
  expect(server.read()).toBe('x')
  w.write('server.mjs', '// two!')
  expect(server.read()).toBeUndefined()
})

test.for([
  ['node', ['app'], 'app/index.js'],
  ['node', ['pkg'], 'pkg/lib/main.js'],
  ['sh', ['-c', 'cd . && node "run.js" --flag'], 'run.js'],
  ['uv', ['--directory', 'weather', 'run', 'server.py'], 'weather/server.py'],
  ['uv', ['run', '--directory=weather', 'server.py'], 'weather/server.py'],
  ['uvx', ['fastmcp', 'run', 'server.py:mcp'], 'server.py'],
] as const)('%s %j is a new launch when %s is edited', ([command, args, file], { w }) => {
  w.write('pkg/package.json', { main: 'lib/main.js' })
  w.write(file, '// one')
  const server = shelf(w, {}, { command, args, cwd: w.folder })
  server.record('x')
  expect(server.read()).toBe('x')
  w.write(file, '// two!')
  expect(server.read()).toBeUndefined()
})

test('a variable is ignored once three values gave one catalog, and counts for good after a mismatch', ({
  w,
}) => {
  const launch = (RUN: string, SETS = 'a') => shelf(w, { RUN, SETS })
  for (const run of ['1', '2', '3']) {
    expect(launch(run).read()).toBeUndefined()
    launch(run).record('x')
  }
  expect([launch('4').read(), launch('4', 'b').read(), shelf(w, { SETS: 'a' }).read()]).toEqual([
    'x',
    undefined,
    undefined,
  ])
  launch('5').record('y')
  expect([launch('5').read(), launch('6').read()]).toEqual(['y', undefined])
  for (const run of ['6', '7', '8']) launch(run).record('x')
  expect([launch('5').read(), launch('9').read()]).toEqual(['y', undefined])
})

test('a variable that chooses the list is never ignored, and configured ones never are', ({ w }) => {
  for (const value of ['a', 'b', 'c']) {
    shelf(w, { SETS: value }).record(value)
    shelf(w, {}, { env: { OWN: value } }).record('same')
  }
  expect(['a', 'b', 'c', 'd'].map((SETS) => shelf(w, { SETS }).read())).toEqual(['a', 'b', 'c', undefined])
  expect(shelf(w, {}, { env: { OWN: 'd' } }).read()).toBeUndefined()
})

test('the files are private, bounded in number, and hold no value', ({ w }) => {
  const json = (n: number) => JSON.stringify({ n, note: 'uses se"cret-value' })
  const launch = (n: number) => shelf(w, { RUN: `plain-value-${n}`, API_KEY: 'se"cret-value' })
  for (let n = 0; n < 110; n++) launch(n).record(json(n))
  expect(launch(59).read()).toBe(json(59))
  expect(files(w)).toHaveLength(101)
  expect(statSync(w.cache).mode & 0o777).toBe(0o700)
  for (const file of files(w)) {
    expect(statSync(file).mode & 0o777).toBe(0o600)
    expect(readFileSync(file, 'utf8')).not.toMatch(/cret-value|plain-value/)
  }
})

test.for([
  ['cut short', (file) => writeFileSync(file, readFileSync(file).subarray(0, 100))],
  ['altered', (file) => appendFileSync(file, ' ')],
  ['empty', (file) => writeFileSync(file, '')],
  ['foreign', (file) => writeFileSync(file, '{"version":1,"servers":{}}')],
  ['a folder', (file) => [rmSync(file), mkdirSync(file)]],
] as const)('a cache that is %s costs one start', async ([, damage], { w }) => {
  const search = () => w.cli(['search', 'echo', '--config', w.config([w.scripted('s')])])
  await search()
  files(w).forEach(damage)
  expect(await search()).toMatchObject({ code: 0, stdout: expect.stringContaining('s__echo') })
  expect(w.starts('s')).toHaveLength(2)
})

test('an unwritable cache costs one start for each process', async ({ w }) => {
  const peer = await w.serve([w.scripted('s')], {
    env: { LAZY_MCP_CACHE_DIR: join(w.write('file', ''), 'cache') },
  })
  for (const _search of [1, 2]) expect(await peer.ask({ search: 'echo' })).toMatch(/^s__echo/)
  expect(w.starts('s')).toHaveLength(1)
  expect(peer.stderr).toContain('is not cached')
})

test('many processes share one cache, and servers of one name do not overwrite each other', async ({ w }) => {
  const search = async (n: number) => {
    const entry = w.scripted('s', { tools: [{ name: `tool_${n % 3}` }] })
    expect((await w.cli(['search', '--server', 's', '--config', w.config([entry])])).stdout).toContain(
      `s__tool_${n % 3}`,
    )
  }
  await Promise.all(Array.from({ length: 9 }, (_, n) => search(n)))
  const starts = w.starts('s').length
  await Promise.all([0, 1, 2].map(search))
  expect(w.starts('s')).toHaveLength(starts)
  expect(files(w)).toHaveLength(6)
})

test('clear-cache removes our files only', async ({ w }) => {
  shelf(w).record('x')
  const others = [w.write(`cache/${'a'.repeat(64)}.json`, '{}'), w.write('cache/notes.catalog', '')]
  expect(await w.cli(['clear-cache'])).toMatchObject({
    code: 0,
    stdout: '',
    stderr: expect.stringContaining('1 catalog'),
  })
  expect(files(w)).toEqual(others)
})
