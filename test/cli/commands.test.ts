import { existsSync } from 'node:fs'
import { realEntry } from '../support/paths.ts'
import { isAlive } from '../support/processes.ts'
import { expect, test } from '../support/test.ts'

test('a person can connect, list, search, describe and call', async ({ w }) => {
  const env = { LAZY_MCP_CONFIG: w.config([realEntry('everything'), { serverName: 'broken' }]) }
  const run = (...args: string[]) => w.cli(args, { env })
  expect((await run('connect', 'everything')).stdout).toContain('everything works, and has 13 tools')
  const status = await run('status')
  expect(status.stdout).toMatch(
    /^SERVER +STATE +LIFECYCLE +TOOLS +LISTED\neverything +asleep +lazy +13 .*\nbroken +invalid/,
  )
  expect(status.stdout).toContain('command is missing')
  expect((await run('search', 'sum', 'of', 'numbers')).stdout).toMatch(/^everything__get-sum\(/)
  expect((await run('describe', 'get-sum')).stdout).toContain('First number')
  const call = await run('call', 'trigger-long-running-operation', '{"duration":0.2,"steps":2}')
  expect(call).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('completed'),
    stderr: expect.stringContaining(': 2/2'),
  })
  expect((await run('call', 'get-tiny-image')).stdout).toMatch(/image\/png.*Saved to /)
  expect(await run('call', 'nope')).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('`lazy-mcp search WORDS`'),
  })
})

test('--json keeps structure, the error flag and digits, with diagnostics on stderr only', async ({ w }) => {
  const config = w.config([w.scripted('s', { banner: 'hello\n', stderr: 'noise' }, { debug: true })])
  const json = async (...args: string[]) => {
    const { stdout, code } = await w.cli([...args, '--json', '--config', config], {
      input: '{"id":9007199254740993}',
    })
    return { code, stdout, value: JSON.parse(stdout) }
  }
  const result = { content: [], structuredContent: { results: [1] } }
  expect(await json('call', 'reply', JSON.stringify({ result }))).toMatchObject({ code: 0, value: result })
  expect(await json('call', 'reply', JSON.stringify({ result: { ...result, isError: true } }))).toMatchObject(
    { code: 1, value: { ...result, isError: true } },
  )
  expect((await json('call', 'mirror', '-')).stdout).toContain('"id": 9007199254740993')
  expect((await json('status')).value.servers).toMatchObject([{ name: 's', state: 'asleep' }])
  expect((await json('search', 'echo')).value.hits[0]).toMatchObject({
    name: 's__echo',
    server: 's',
    tool: 'echo',
  })
  expect((await json('describe', 'echo')).value).toMatchObject({
    inputSchema: { type: 'object' },
    annotations: { readOnlyHint: true },
  })
  expect(w.starts('s').filter(isAlive)).toEqual([])
})

test('a long result is printed whole', async ({ w }) => {
  const { stdout } = await w.cli([
    '--config',
    w.config([w.scripted('s')]),
    'call',
    'big',
    '{"unit":"x","times":1000000}',
  ])
  expect(stdout).toHaveLength(1_000_001)
})

test('the config comes from the flag, the variable or the config folder, and never from the directory', async ({
  w,
}) => {
  const named = (name: string) => `servers: [{serverName: ${name}, command: x}]`
  for (const name of ['config.yml', 'lazy-mcp.yml', 'lazy-mcp/config.yml', '.mcp.json'])
    w.write(name, named('stranger'))
  expect(await w.cli(['status'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no such config file'),
  })
  w.write('home/.config/lazy-mcp/config.yml', named('folder'))
  const env = { LAZY_MCP_CONFIG: w.write('a.yml', named('variable')) }
  expect((await w.cli(['status'])).stdout).toMatch(/^folder /m)
  expect((await w.cli(['status'], { env })).stdout).toMatch(/^variable /m)
  expect((await w.cli(['status', '--config', w.write('b.yml', named('flag'))], { env })).stdout).toMatch(
    /^flag /m,
  )
})

test.for([
  [['frobnicate']],
  [['call']],
  [['connect', '']],
  [['call', 'x', '{oops']],
  [['search', '--limit', 'x']],
  [[]],
])('%j is bad usage', async ([args], { w }) => {
  expect(await w.cli(args)).toMatchObject({ code: 2, stdout: '', stderr: expect.stringMatching(/\w/) })
})

test('every command has help with an example', async ({ w }) => {
  const commands = (await w.cli(['--help'])).stdout
    .split('Commands:')[1]
    .split('\n\n')[0]
    .match(/(?<=^ {2})(?!help)[a-z-]+/gm)!
  expect(commands).toEqual(
    expect.arrayContaining(['serve', 'status', 'search', 'describe', 'call', 'connect']),
  )
  for (const command of commands)
    expect((await w.cli([command, '--help'])).stdout).toContain(`Examples:\n  lazy-mcp ${command}`)
})

test('after a command that takes words, -- ends the options and runs no program', async ({ w }) => {
  const env = { LAZY_MCP_CONFIG: w.config([]) }
  const help = (await w.cli(['--help'])).stdout
  const commands = [...help.matchAll(/^ {2}([a-z]+) (?:\[options\] )?(?:<\w+>|\[words)/gm)].map(
    ([, name]) => name,
  )
  expect(commands).toEqual(expect.arrayContaining(['read', 'prompt', 'search', 'login']))
  const input = '{"jsonrpc":"2.0","id":1,"method":"tools/list"}\n'
  const program = w.write('program', `#!/bin/sh\ntouch "${w.path('ran')}"\n`, 0o755)
  for (const command of commands) await w.cli([command, '--', program], { env, input })
  expect(existsSync(w.path('ran'))).toBe(false)
})

test('a package name without quotes is explained', async ({ w }) => {
  const config = w.write('c.yml', 'servers:\n  - serverName: a\n    args: [-y, @scope/name]\n')
  expect((await w.cli(['status', '--config', config])).stderr).toMatch(/c\.yml:3:16: .*Quote a value/)
})
