import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { toolNames } from '../support/dsh.ts'
import { since } from '../support/dsh-release.ts'
import { test } from '../support/dsh-test.ts'
import { ROOT, realEntry } from '../support/paths.ts'
import { isAlive, processTree } from '../support/processes.ts'
import { eventually, expect } from '../support/test.ts'

test('a model searches for a tool and calls it on server-everything, and its tools never change', async ({
  dsh,
}) => {
  dsh.configure([realEntry('everything')])
  const children = () => processTree(dsh.pid).slice(1)
  const { code, results, requests, stderr } = await dsh.run([
    () => {
      expect(children()).toEqual([])
      return ['mcp', { search: 'sum of two numbers' }]
    },
    async ([hits]) => {
      await eventually(() => expect(children()).toEqual([]))
      return ['mcp', { tool: /^[\w-]+/.exec(hits)![0], args: { a: 20, b: 22 } }]
    },
    ['mcp', {}],
  ])
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' })
  expect(results[0]).toMatch(/^everything__get-sum\(a/)
  expect(results[1]).toBe('The sum of 20 and 22 is 42.')
  expect(results[2]).toMatch(/^everything: running \(lazy\), 1\d tools/)
  expect(requests).toHaveLength(4)
  expect(new Set(requests.map(({ tools }) => JSON.stringify(tools))).size).toBe(1)
  expect(toolNames(requests[0]).filter((name) => name.includes('mcp'))).toEqual(['mcp'])
})

test('the row works with no config', async ({ dsh }) => {
  const { code, results } = await dsh.run([['mcp', {}]])
  expect(code).toBe(0)
  expect(results[0]).toContain('No MCP servers are configured.')
})

test('DSH boots with a wrong entry and a server that dies, and the others work', async ({ dsh, w }) => {
  dsh.configure({
    idleTimeout: 'soon',
    servers: [
      { serverName: 'typo', comand: 'x' },
      w.scripted('dies', { diesAtStart: 'missing API key' }, { lifecycle: 'eager' }),
      w.scripted('good'),
    ],
  })
  const { code, results, stderr } = await dsh.run([
    ['mcp', { tool: 'dies__echo' }],
    ['mcp', { tool: 'good__echo', args: { a: 1 } }],
    ['mcp', {}],
  ])
  expect(code).toBe(0)
  expect(results[0]).toMatch(/^Error: .*exited with code 1.*missing API key/s)
  expect(results[1]).toBe('{"a":1}')
  for (const text of [results[2], stderr]) {
    expect(text).toContain('comand is not a known field. Did you mean command?')
    expect(text).toContain('idleTimeout must be a number of minutes')
  }
})

test('failOnStartupError stops the boot where a failed row does, and elsewhere costs no other server', async ({
  dsh,
  w,
}) => {
  dsh.configure([
    w.scripted('dies', { diesAtStart: 'no licence' }, { lifecycle: 'eager', failOnStartupError: true }),
    w.scripted('good'),
  ])
  const { code, stderr, results } = await dsh.run([['mcp', { tool: 'good__echo' }]])
  expect({ code, results }).toEqual(since('0.2') ? { code: 0, results: ['{}'] } : { code: 1, results: [] })
  expect(stderr).toMatch(/has failOnStartupError set.*no licence/s)
})

test('node is the Node on PATH, as a command and in a shell, also where DSH is one executable', async ({
  dsh,
  w,
}) => {
  const { args } = w.scripted('s')
  const script = `node ${args.map((arg) => `'${arg}'`).join(' ')}`
  dsh.configure([
    { serverName: 'plain', command: 'node', args },
    { serverName: 'shell', command: 'sh', args: ['-c', script] },
  ])
  const { results } = await dsh.run(['plain', 'shell'].map((name) => ['mcp', { tool: `${name}__echo` }]))
  expect(results).toEqual(['{}', '{}'])
})

test.for([
  { https_proxy: 'http://127.0.0.1:1' },
  { https_proxy: 'http://127.0.0.1:1', http_proxy: 'socks5://127.0.0.1:1' },
])('a server gets the proxy variables that a native one gets, from %o', async (proxies, { dsh, w }) => {
  const config = { ...w.scripted('native'), transport: 'stdio' }
  dsh.configure([w.scripted('s')], {
    insert: [{ id: 'native', name: '@deepseek-ai/dsh-mcp-client', config }],
  })
  const names = ['NODE_USE_ENV_PROXY', 'http_proxy', 'https_proxy', 'HTTPS_PROXY', 'no_proxy']
  const { results } = await dsh.run(
    [
      names.map((name) => ['mcp', { tool: 's__env', args: { name } }]),
      names.map((name) => ['mcp__native__env', { name }]),
    ],
    { ...proxies, no_proxy: '127.0.0.1' },
  )
  const values = results.map((text) => JSON.parse(text).value)
  expect(values.slice(0, names.length)).toEqual(values.slice(names.length))
  expect(values[0]).toBe(since('0.1.5') && !proxies.http_proxy ? '1' : undefined)
})

test('a server gets the scrubbed environment, and !!js values', async ({ dsh, w }) => {
  const entry = JSON.stringify(w.scripted('s')).slice(0, -1)
  dsh.patch(
    `- id: mcp-lazy\n  config:\n    servers:\n      - ${entry}, env: {GIVEN: !!js process.env.MY_TOKEN}}\n`,
  )
  const read = (name) => ['mcp', { tool: 's__env', args: { name } }] as [string, object]
  const { results } = await dsh.run(['GIVEN', 'MY_TOKEN', 'DSH_HOME', 'PLAIN'].map(read), {
    MY_TOKEN: 't',
    PLAIN: 'p',
  })
  expect(results.map((text) => JSON.parse(text).value)).toEqual(['t', undefined, undefined, 'p'])
})

test('a live edit restarts only the server whose launch it changes, and tells of that reset', async ({
  dsh,
  w,
}) => {
  dsh.followEdits()
  const kept = w.scripted('kept')
  dsh.configure([w.scripted('edited', {}, { env: { MODE: 'old' } }), kept])
  const { code, results } = await dsh.run([
    ['mcp', { tool: 'edited__env', args: { name: 'MODE' } }],
    ['mcp', { tool: 'kept__wipe' }],
    async () => {
      dsh.configure([w.scripted('edited', {}, { env: { MODE: 'new' } }), { ...kept, idleTimeout: 7 }])
      await eventually(() => expect(w.starts('edited').filter(isAlive)).toEqual([]))
      return ['mcp', { tool: 'edited__env', args: { name: 'MODE' } }]
    },
    ['mcp', { tool: 'kept__wipe' }],
  ])
  expect(code).toBe(0)
  expect(JSON.parse(results[0]).value).toBe('old')
  expect(results[2]).toMatch(/"value":"new".*\n\[Server "edited" was restarted/)
  expect([results[3], w.starts('kept').length]).toEqual(['wiped', 1])
  expect([...w.starts('edited'), ...w.starts('kept')].filter(isAlive)).toEqual([])
})

test('a call in flight survives a live edit', async ({ dsh, w }) => {
  dsh.followEdits()
  dsh.configure([w.scripted('s')])
  const edit = eventually(() => expect(w.received('s', 'tools/call')).toHaveLength(1), 60_000).then(() =>
    dsh.configure([w.scripted('s'), w.scripted('added', {}, { lifecycle: 'eager' })]),
  )
  const { results } = await dsh.run([
    ['mcp', { tool: 's__sleep', args: { ms: 4000 } }],
    async () => {
      await eventually(() => expect(w.starts('added')).toHaveLength(1))
      return ['mcp', {}]
    },
  ])
  await edit
  expect(results[0]).toBe('slept')
  expect(results[1]).toMatch(/^added: /m)
})

test.for(['SIGTERM', 'SIGKILL'] as const)(
  'no process is left after DSH gets %s',
  async (signal, { dsh, w }) => {
    dsh.configure([w.scripted('s', { stubborn: true, descendants: true })])
    const descendants = () => w.events('s').flatMap((event) => event.descendant ?? [])
    await dsh.run([
      ['mcp', { connect: 's' }],
      async () => {
        await eventually(() => expect(descendants()).toHaveLength(3))
        process.kill(dsh.pid, signal)
        return []
      },
    ])
    await eventually(() => expect([...w.starts('s'), ...descendants()].filter(isAlive)).toEqual([]))
  },
)

test('status names the servers of native rows, and a call still reaches our own server', async ({
  dsh,
  w,
}) => {
  const native = { ...w.scripted('other'), serverName: 'twin', transport: 'stdio' }
  dsh.configure([w.scripted('twin')], {
    insert: [{ id: 'native', name: '@deepseek-ai/dsh-mcp-client', config: native }],
  })
  const { results } = await dsh.run([
    ['mcp', {}],
    ['mcp', { tool: 'twin__pid' }],
  ])
  expect(results[0]).toContain('Native client rows still serve twin.')
  expect(results[1]).toBe(String(w.starts('twin')[0]))
})

// Earlier versions do not boot without the row.
test.runIf(since('0.2'))(
  'status does not say that a native row serves, when it has failed',
  async ({ dsh }) => {
    const config = { serverName: 'broken', transport: 'no such transport' }
    dsh.patch([{ insert: [{ id: 'native', name: '@deepseek-ai/dsh-mcp-client', config }] }])
    expect((await dsh.run([['mcp', {}]])).results).toEqual([expect.not.stringContaining('broken')])
  },
)

test('directTools are registered at the first connection, and from the catalog after that', async ({
  dsh,
  w,
}) => {
  dsh.configure([w.scripted('s', {}, { directTools: ['echo'] })])
  const first = await dsh.run([
    ['mcp', { connect: 's' }],
    ['s__echo', { n: 1 }],
  ])
  expect(first.requests.map((request) => toolNames(request).includes('s__echo'))).toEqual([false, true, true])
  expect(first.results[1]).toBe('{"n":1}')
  const second = await dsh.run([])
  expect(toolNames(second.requests[0])).toContain('s__echo')
  expect(w.starts('s')).toHaveLength(1)
})

test('the command line reads a profile, with its !!js values', async ({ dsh, w }) => {
  const entry = JSON.stringify(w.scripted('s')).slice(0, -1)
  dsh.patch(
    `- id: mcp-lazy\n  config:\n    servers:\n      - ${entry}, env: {GIVEN: !!js "dshHomePath('x')"}}\n`,
  )
  const { stdout } = await w.cli(['call', 's__env', '{"name":"GIVEN"}', '--profile', 'headless'], {
    env: dsh.env,
  })
  expect(JSON.parse(stdout).value).toBe(join(dsh.home, 'x'))
})

test('the package brings no copy of a host package, and works beside a stale one', async ({ dsh, w }) => {
  const manifest = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'))
  expect({ ...manifest.dependencies, ...manifest.peerDependencies }).toEqual({})
  const stale = 'dsh/profiles/headless/node_modules/lazy-mcp-gateway/node_modules/@deepseek-ai/dsh-tools'
  w.write(`${stale}/package.json`, { name: '@deepseek-ai/dsh-tools', version: '0.0.1', main: 'index.js' })
  w.write(`${stale}/index.js`, 'throw new Error("the stale copy was loaded")')
  dsh.configure([w.scripted('s')])
  expect((await dsh.run([['mcp', { tool: 's__echo' }]])).results).toEqual(['{}'])
})

test('status names a patch that DSH skipped for its old name', async ({ dsh, w }) => {
  dsh.patch([{ id: 'mcp-lazy', name: 'dsh-mcp-lazy', config: { servers: [w.scripted('s')] } }])
  expect((await dsh.run([['mcp', {}]])).results[0]).toMatch(/No MCP servers.*\n.*has name: dsh-mcp-lazy/)
})

test('a reference that DSH does not expand is reported', async ({ dsh, w }) => {
  dsh.configure([w.scripted('s', {}, { env: { GH: '${GH_TOKEN}', FORMAT: 'at ${time}: ${text}' } })])
  const { stderr } = await dsh.run([])
  expect(stderr.match(/env\.\w+(?= of server "s" is sent as written)/g)).toEqual(['env.GH'])
})
