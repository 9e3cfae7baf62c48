import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base'
import { everythingOverHttp } from '../support/http.ts'
import { fixture, LAZY_MCP, realEntry, realServer } from '../support/paths.ts'
import { isAlive } from '../support/processes.ts'
import { startRegistry } from '../support/registry.ts'
import { eventually, expect, test } from '../support/test.ts'
import type { Workspace } from '../support/workspace.ts'

const MIB = 2 ** 20
const many = (count: number) =>
  Array.from({ length: count }, (_, n) => ({
    name: `widget_${n}`,
    description: 'Polish a widget. '.repeat(20),
  }))
const asJson = (tools: any[], prefix = '') =>
  tools
    .map(({ name, description = '', inputSchema }) =>
      JSON.stringify({ name: prefix + name, description, parameters: inputSchema }),
    )
    .join('')
const descendants = (w: Workspace, name: string) => w.events(name).flatMap((event) => event.descendant ?? [])

async function measure(w: Workspace, config: object, ...flags: string[]) {
  const { stdout, code } = await w.cli(['measure', '--json', '--config', w.config(config), ...flags])
  return { code, ...JSON.parse(stdout) }
}

test('sizes are those of the real listings, and nothing is left behind', async ({ w }) => {
  const servers = [realEntry('memory'), w.scripted('paged', { tools: many(45), pageSize: 7 })]
  const { code, tokenizer, total, servers: measured } = await measure(w, servers)
  expect([code, tokenizer]).toEqual([0, 'o200k_base'])
  expect(w.starts('paged').map(isAlive)).toEqual([false])
  expect([readdirSync(w.path('tmp')), existsSync(w.cache)]).toEqual([[], false])

  const memory = w.peer([process.execPath, realServer('memory')])
  await memory.initialize()
  const native = asJson((await memory.request('tools/list')).result.tools, 'mcp__memory__')
  expect(measured[0].native).toMatchObject({ bytes: Buffer.byteLength(native), tokens: countTokens(native) })
  expect(measured[1].native.tools).toBe(45)
  expect(total.native.bytes).toBe(measured[0].native.bytes + measured[1].native.bytes)
  const ours = asJson((await (await w.serve(servers)).request('tools/list')).result.tools)
  expect(total.lazy).toMatchObject({ tools: 1, bytes: ours.length, tokens: countTokens(ours) })
  for (const cost of [measured[0].native, total.lazy]) {
    expect(cost.startMs).toBeGreaterThan(0)
    expect(cost.memoryBytes).toBeGreaterThan(20 * MIB)
  }
})

test('a task counts real answers in each later request, and a request for each search', async ({ w }) => {
  const servers = [w.scripted('s', { tools: [{ name: 'paint_fence', description: 'Paint it.' }] })]
  const { total } = await measure(w, servers, '--requests', '10', '--searches', '2', '--context', '700')
  const answer = await (await w.serve(servers)).ask({ search: 'paint fence' })
  expect(total.search).toEqual({ count: 2, bytes: answer.length, tokens: countTokens(answer) })

  const carried = countTokens(answer) + countTokens('{"name":"mcp","arguments":{"search":"paint fence"}}')
  let spent = 0
  let held = 0
  for (let request = 0; request < 10; request++) {
    if (request % 5 === 0) {
      spent += 700 + total.lazy.tokens + held
      held += carried
    }
    spent += total.lazy.tokens + held
  }
  expect(total.taskTokens).toMatchObject({ native: 10 * total.native.tokens, lazy: spent })
})

test('filters, directTools and eager lifecycles change the figures', async ({ w }) => {
  const server = (name, fields = {}) => w.scripted(name, { tools: many(4) }, fields)
  const { servers, total } = await measure(w, [
    server('plain'),
    server('fewer', { includeTools: ['widget_1'] }),
    server('given', { directTools: true, excludeTools: ['widget_0'] }),
    server('found', { directTools: 'search' }),
    server('eager', { lifecycle: 'eager' }),
    server('off', { disabled: true }),
  ])
  const [plain, fewer, given, found, eager] = servers
  expect([servers.length, w.starts('off')]).toEqual([5, []])
  expect(plain.lazy).toEqual({ tools: 0, bytes: 0, tokens: 0, startMs: 0, memoryBytes: 0 })
  expect(fewer).toMatchObject({ allowedTools: 1, native: { tools: 4 } })
  expect(given).toMatchObject({ lazy: { tools: 3 }, search: { count: 0 }, cheaperDirect: false })
  expect(total.lazy.bytes).toBe(total.gateway.bytes + given.lazy.bytes)
  expect(found.lazy.tools).toBe(0)
  expect(total.lazy.memoryBytes).toBe(total.gateway.memoryBytes + eager.native.memoryBytes)

  const answers = async (directTools) =>
    (await measure(w, [server('s', { directTools })])).total.taskTokens.answers
  expect(await answers('search')).toBeGreaterThan(2 * (await answers(false)))
})

test('the table fits 80 columns, and names the server that is cheaper left direct', async ({ w }) => {
  const tiny = w.scripted('tiny', { tools: [{ name: 'ping' }] })
  const large = w.scripted('a-server-with-the-longest-name-x', { tools: many(100) })
  const { stdout } = await w.cli(['measure', '--config', w.config([tiny, large])])
  expect(stdout.split('\n').filter((line) => line.length > 80)).toEqual([])
  expect(stdout).toContain('o200k_base')
  expect(stdout).toMatch(/^a-server\S+ +100 +[\d,]+ +[\d,]+ +[\d.]+ m?s +\d+ MiB +█+/m)
  expect(stdout.match(/\S+ is cheaper left direct/g)).toEqual(['tiny is cheaper left direct'])
  const alone = await w.cli(['measure', '--', tiny.command, ...tiny.args])
  expect(alone.stdout).toContain('this server is cheaper left direct')
})

test('failed, hung and misconfigured servers are reported, and the rest are measured', async ({ w }) => {
  const { code, servers, failed } = await measure(
    w,
    [
      w.scripted(
        'dead',
        { diesAtStart: 'bad key %KEY%' },
        { env: { KEY: 'sk-1234567890abcdef' }, lifecycle: 'eager' },
      ),
      w.scripted('hung', { waitsForFile: w.path('never'), stubborn: true }, { startupTimeoutMs: 0 }),
      { serverName: 'wrong' },
      w.scripted('good'),
    ],
    '--timeout',
    '4',
  )
  expect([code, servers.map(({ name }) => name)]).toEqual([1, ['good']])
  expect(failed).toEqual([
    { name: 'dead', error: expect.stringContaining('bad key') },
    { name: 'hung', error: expect.stringContaining('not ready after 4 s') },
    { name: 'wrong', error: expect.stringContaining('config error') },
  ])
  expect(failed[0].error).not.toContain('sk-1234567890abcdef')
  expect([...w.starts('dead'), ...w.starts('hung')].map(isAlive)).toEqual([false, false])
})

test("memory covers a server's descendants, and is unknown over HTTP", async ({ w }) => {
  const waitsForFile = w.path('go')
  const measuring = measure(w, [
    w.scripted('family', { descendants: true, waitsForFile }),
    w.scripted('single'),
    { serverName: 'remote', url: (await everythingOverHttp(w)).url },
  ])
  await eventually(() => expect(descendants(w, 'family')).toHaveLength(3))
  w.write('go', '')
  const [family, single, remote] = (await measuring).servers.map(({ native }) => native.memoryBytes)
  expect(family).toBeGreaterThan(3.2 * single)
  expect(remote).toBeNull()
  expect(descendants(w, 'family').filter(isAlive)).toEqual([])
})

test.for(['SIGINT', 'SIGTERM', 'SIGKILL'] as const)('%s leaves no process', async (signal, { w }) => {
  const server = w.scripted('s', { waitsForFile: w.path('never'), stubborn: true, descendants: true })
  const run = w.peer([...LAZY_MCP, 'measure', '--config', w.config([server, w.scripted('next')])])
  await eventually(() => expect(descendants(w, 's')).toHaveLength(3))
  run.child.kill(signal)
  await run.exited
  await eventually(() =>
    expect([...w.starts('s'), ...descendants(w, 's'), ...w.starts('next')].filter(isAlive)).toEqual([]),
  )
  if (signal !== 'SIGKILL') expect(readdirSync(w.path('tmp'))).toEqual([])
})

test("all that follows --npx PACKAGE is the server's, and its download is not timed", async ({ w }) => {
  const [node, ...args] = w.scriptedCommand('s')
  w.write(
    'bin/npx',
    `#!/bin/sh\necho "$*" >> ${w.path('npx.log')}\nexec ${node} '${args.join("' '")}'\n`,
    0o755,
  )
  const flags = '--config x --profile y --version -h --json -- z'
  const { stdout } = await w.cli(
    ['measure', '--json', '--npx', '@acme/server-paint@1.2', ...flags.split(' ')],
    {
      env: { PATH: `${w.path('bin')}:${w.env.PATH}` },
    },
  )
  expect(JSON.parse(stdout).servers[0].name).toBe('paint')
  expect(readFileSync(w.path('npx.log'), 'utf8')).toBe(`-y @acme/server-paint@1.2 ${flags}\n`.repeat(2))
})

test("a native client's figures include npx, and ours do not", async ({ w }) => {
  const registry = await startRegistry(w, 'the-server')
  registry.publish('1.0.0', `await import(${JSON.stringify(fixture('scripted-server.js'))})`)
  const args = ['-y', 'the-server@1.0.0', w.scripted('s').args[1]]
  const { servers } = await measure(w, [{ serverName: 's', command: 'npx', args, lifecycle: 'eager' }])
  expect(servers[0].native.memoryBytes).toBeGreaterThan(servers[0].lazy.memoryBytes + 30 * MIB)
  expect(w.starts('s').map(isAlive)).toEqual([false, false, false])
})

test('special tokens and a 1 MB word are counted as text', async ({ w }) => {
  const toolsFile = w.write('tools.json', [{ name: 'odd', description: `<|endoftext|> ${'x'.repeat(MIB)}` }])
  const [{ native }] = (await measure(w, [w.scripted('s', { toolsFile })])).servers
  expect(native.tokens / (MIB / 8)).toBeCloseTo(1, 1)
})

test('with nothing to measure, or bad usage, it exits 2 and says why', async ({ w }) => {
  for (const [args, message] of [
    [[], 'no such config file'],
    [['--config', w.config([])], 'no server to measure'],
    [['--config', w.config([{ serverName: 'wrong' }])], 'Server "wrong" is off'],
    [['--npx'], 'argument missing'],
    [['--npx', '--json'], 'takes a package first'],
    [['memory'], 'put -- before'],
    [['--requests', '0'], '1 or more'],
    [['--config', 'x', '--', 'node'], 'takes one of'],
  ] as const) {
    expect(await w.cli(['measure', ...args])).toEqual({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining(message),
    })
  }
})
