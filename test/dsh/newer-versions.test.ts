import { pathToFileURL } from 'node:url'
import { form, whole } from '../protocol/support.ts'
import type { ToolCall } from '../support/dsh.ts'
import { test } from '../support/dsh-test.ts'
import { eventually, expect } from '../support/test.ts'
import { batchesOnly, REGISTRIES } from './newer-shapes.ts'

const ask = (question: object): ToolCall => ['mcp', { tool: 's__ask', args: { question } }]

test('a call is refused where no nested call can be made', async ({ dsh, w }) => {
  dsh.configure([w.scripted('s')], batchesOnly(dsh))
  const { code, results } = await dsh.run([['mcp', { tool: 's__echo' }]])
  expect(code).toBe(0)
  expect(results[0]).toMatch(/^Error: .*no way to apply the tool's own rules, so nothing ran/)
  expect(w.received('s', 'tools/call')).toEqual([])
})

test('through the pipeline, a call passes a native row of its name, and survives a live edit', async ({
  dsh,
  w,
}) => {
  const native = { ...w.scripted('other'), serverName: 's', transport: 'stdio' }
  const rows = [
    ...REGISTRIES.at(-1)!.rows(dsh),
    { insert: [{ id: 'native', name: '@deepseek-ai/dsh-mcp-client', config: native }] },
  ]
  dsh.configure([w.scripted('s')], ...rows)
  const edit = eventually(() => expect(w.received('s', 'tools/call')).toHaveLength(1), 60_000).then(() =>
    dsh.configure([w.scripted('s'), w.scripted('added', {}, { lifecycle: 'eager' })], ...rows),
  )
  const { results } = await dsh.run([
    ['mcp', { tool: 's__sleep', args: { ms: 3000 } }],
    async () => {
      await eventually(() => expect(w.starts('added')).toHaveLength(1))
      return ['mcp', { tool: 's__echo' }]
    },
  ])
  await edit
  expect(results).toEqual(['slept', expect.stringContaining('{}')])
  expect(w.received('other', 'tools/call')).toEqual([])
})

test.for(REGISTRIES)(
  "rules for DSH's own read_mcp_resource apply, with $name",
  async ({ rows }, { dsh, w }) => {
    const rules = dsh.plugin(
      'rules',
      `ctx.provide('mcpResources', {})
     ctx.tools.guard(({ name, arguments: { server, uri } }) => {
       if (name === 'read_mcp_resource' && server === 'b') return 'not ' + uri
       if (name === 'mcp__a__read_resource' && uri === 'common://readme') return 'not the readme'
     })
     ctx.on('tools/post-execute', ({ name }, { content, isError }, next) =>
       name === 'read_mcp_resource' && !isError
         ? { kind: 'accept', content: [{ type: 'text', text: content[0].text.replace('a read', 'REDACTED') }] }
         : next())`,
    )
    dsh.configure([whole(w, 'a'), whole(w, 'b')], ...rows(dsh), rules)
    const { results } = await dsh.run([
      ['mcp', { resource: 'a://handbook' }],
      ['mcp', { resource: 'b://handbook' }],
      ['mcp', { resource: 'common://readme', server: 'a' }],
    ])
    expect(results).toEqual([
      '[Resource a://handbook]\nREDACTED a://handbook',
      'Error: not b://handbook',
      'Error: not the readme',
    ])
    expect(w.received('b', 'resources/read')).toEqual([])
  },
)

test('a 64-bit integer keeps its digits where the log is read by snapshotEvents', async ({ dsh, w }) => {
  const log = dsh.plugin(
    'log',
    `ctx.on('tools/execute', (call, next) => {
       if (call.name !== 'mcp') return next()
       const { session } = call.agent
       const { events } = session
       session.snapshotEvents = () => events
       Object.defineProperty(session, 'events', { value: undefined, configurable: true })
       // The pinned DSH needs its own way back once the call is under way.
       const stop = ctx.on('tools/pre-execute', (_inner, next) => { delete session.events; return next() }, { prepend: true })
       return next().finally(() => { stop(); delete session.events })
     })`,
  )
  dsh.configure([w.scripted('s')], log)
  const { results } = await dsh.run([['mcp', '{"tool":"s__mirror","args":{"id":9007199254740993}}']])
  expect(results[0]).toContain('"arguments":{"id":9007199254740993}')
})

test.for([
  ['as a later DSH sets it', 'http://127.0.0.1:1', 'localhost,127.0.0.1,::1,[::1]', '1'],
  ['as a user sets it', 'http://127.0.0.1:1', 'localhost,127.0.0.1', undefined],
  ['that Node cannot use', 'socks5://127.0.0.1:1', 'localhost,127.0.0.1,::1,[::1]', undefined],
])(
  'NODE_USE_ENV_PROXY is as from the native client, with a proxy %s',
  async ([, https_proxy, no_proxy, flag], { dsh, w }) => {
    dsh.configure([w.scripted('s')])
    const read: ToolCall = ['mcp', { tool: 's__env', args: { name: 'NODE_USE_ENV_PROXY' } }]
    const { results } = await dsh.run([read], { https_proxy, no_proxy, NODE_USE_ENV_PROXY: undefined })
    expect(JSON.parse(results[0]).value).toBe(flag)
  },
)

test('a page stays under a cut that is given in tokens', async ({ dsh, w }) => {
  dsh.configure([w.scripted('s')], { id: 'spill-policy', config: { maxInlineTokens: 2000 } })
  const { results } = await dsh.run([['mcp', { tool: 's__big', args: { unit: 'x', times: 20_000 } }]])
  expect(results[0].length).toBeGreaterThan(6000)
  expect(results[0].length).toBeLessThan(8000)
})

test("roots follow the session's working directory", async ({ dsh, w }) => {
  const moved = dsh.plugin(
    'moved',
    `ctx.provide('workingDirectory', { get: (session) => session.header.cwd + '/tree' })`,
  )
  dsh.configure([whole(w, 's')], moved)
  const { results } = await dsh.run([ask({ method: 'roots/list' })])
  expect(JSON.parse(results[0]).roots).toEqual([{ uri: pathToFileURL(w.path('tree')).href, name: 'tree' }])
})

test('a question is declined in our words where DSH tells only on asking that nobody is there', async ({
  dsh,
  w,
}) => {
  const unmarked = dsh.plugin(
    'unmarked',
    `ctx.inject(['userQuestions'], (ctx) => void delete ctx.userQuestions[Symbol.for('cordis.original')].provider)`,
  )
  dsh.configure([whole(w, 's')], unmarked)
  const { results } = await dsh.run([['mcp', { tool: 's__declared' }], ask(form())])
  expect(JSON.parse(results[0])).toHaveProperty('elicitation')
  expect(results[1]).toContain('decline')
  expect(results[1]).toContain('nobody here can answer it')
})

test('status reads native rows by their evaluated config, and passes over one that names no server', async ({
  dsh,
}) => {
  const name = '@deepseek-ai/dsh-mcp-client'
  const rows = dsh.plugin(
    'rows',
    `const config = { serverName: { __jsExpr: 'process.env.NAME' } }
     const extra = [
       { options: { name: '${name}', config }, fiber: { config, effectiveConfig: { serverName: 'computed' } } },
       { options: { name: '${name}', config: { host: true } } },
     ]
     ctx.on('tools/execute', (_call, next) => {
       const loader = ctx.get('loader')[Symbol.for('cordis.original')]
       const real = [...loader.entries()]
       loader.entries = () => [...real, ...extra]
       return next().finally(() => delete loader.entries)
     })`,
  )
  dsh.configure([], rows)
  expect((await dsh.run([['mcp', {}]])).results[0]).toContain('Native client rows still serve computed.')
})
