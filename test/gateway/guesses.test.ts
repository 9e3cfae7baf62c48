import { mkdirSync } from 'node:fs'
import { LAZY_MCP, realServer } from '../support/paths.ts'
import { expect, test } from '../support/test.ts'
import type { Workspace } from '../support/workspace.ts'

const real = (w: Workspace) =>
  ['filesystem', 'memory'].map((name) => ({
    serverName: name,
    command: process.execPath,
    args: [realServer(name), w.folder],
  }))

test('a wrong name runs nothing, and answers with the likely tools and their signatures', async ({ w }) => {
  const peer = await w.serve([...real(w), w.scripted('db', { tools: [{ name: 'execute' }] })])
  for (const [input, first] of [
    [{ tool: 'filesystem__move' }, 'filesystem__move_file(source: string'],
    [{ tool: 'filesystem__makeDirectory' }, 'filesystem__create_directory(path: string'],
    [{ server: 'memory', tool: 'search' }, 'memory__search_nodes(query: string'],
    [{ tool: 'fs__write_file' }, 'filesystem__write_file(path: string'],
    [{ server: 'fs', tool: 'write_file' }, 'filesystem__write_file(path: string'],
    [{ tool: 'db__select' }, 'db__execute('],
  ] as const)
    expect((await peer.ask(input)).split('\n')[1].slice(0, first.length)).toBe(first)
  expect(w.received('db', 'tools/call')).toEqual([])
})

test('a new folder or variable starts nothing for a search, and a name that is missing there is looked for', async ({
  w,
}) => {
  const config = w.config([w.scripted('s', { toolsFromEnv: 'TOOLS' })])
  const open = async (folder: string, TOOLS: string) => {
    mkdirSync(w.path(folder))
    const peer = w.peer([...LAZY_MCP, 'serve', '--config', config], { cwd: w.path(folder), env: { TOOLS } })
    await peer.initialize()
    return peer
  }
  const first = await open('a', 'commit,wipe')
  await first.ask({ search: 'commit' })
  await first.close()
  const second = await open('b', 'commit,push')
  expect([await second.ask({ search: 'commit' }), w.starts('s').length]).toEqual(['s__commit()', 1])
  expect(await second.ask({ tool: 's__push' })).toBe('s ran push')
  expect(await (await open('c', 'commit')).ask({ tool: 's__push' })).toContain('nothing ran')
})

test('a broken server is named once, and again where it may be the answer', async ({ w }) => {
  const peer = await w.serve([...real(w), w.scripted('tracker', { diesAtStart: 'no key' })])
  const isNamed = async (search: string) => (await peer.ask({ search })).includes('no key')
  expect([
    await isNamed('read a file'),
    await isNamed('write a file'),
    await isNamed('search the tracker'),
  ]).toEqual([true, false, true])
  expect(await peer.ask({ search: 'issues', server: 'tracker' })).toMatch(/^\(Server "tracker" failed[^\n]*$/)
  expect(await peer.ask({ server: 'memory' })).toMatch(/^(?:memory__.*\n)+\(Also 1 resource.*$/)
})

test('outside DSH, the schema names every parameter that an answer may ask for', async ({ w }) => {
  const peer = await w.serve([w.scripted('s')])
  const [{ inputSchema }] = (await peer.request('tools/list')).result.tools
  const sources = await w.run([
    'grep',
    '-rhoE',
    '(formatCall|mcpCall)\\(\\{[^}]*',
    `${import.meta.dirname}/../../src/gateway`,
  ])
  const asked = sources.stdout
    .replace(/'[^']*'/g, '')
    .match(/(?<=[{,] )\w+/g)!
    .filter((name) => name !== 'allowUndeclared')
  expect(asked).toContain('grep')
  expect(Object.keys(inputSchema.properties)).toEqual(
    expect.arrayContaining([...asked, 'afterReset', 'only', 'resource', 'prompt']),
  )
})

test("a server's name in a query puts its tools before those of its like", async ({ w }) => {
  const other = [
    { name: 'list_tables', description: 'List all tables in the database' },
    { name: 'read_query', description: 'Execute a SELECT query' },
  ]
  const peer = await w.serve([
    w.scripted('sqlite', { tools: other }),
    w.scripted('mysql', { tools: other }),
    w.scripted('postgres', { tools: [{ name: 'query', description: 'Run a read-only SQL query' }] }),
    ...real(w),
  ])
  expect(await peer.ask({ search: 'postgres query list tables' })).toMatch(/^postgres__query/)
})
