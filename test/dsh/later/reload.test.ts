import { driver, esm, NO_APPROVAL, outcomeOf, reload, tool } from '../../support/dsh-reload.ts'
import { test } from '../../support/dsh-test.ts'
import { expect } from '../../support/test.ts'
import { HIDDEN_QUEUE, HIDDEN_SERVICES, LATER, reshape } from './cordis.ts'

const NATIVE = '@deepseek-ai/dsh-mcp-client'
const REGISTRY = `const tools = ctx.tools[Symbol.for('cordis.original')];`

test('the rows that carry out tool calls are refused', async ({ dsh }) => {
  const ids = ['setExecutor', 'setRoot']
  dsh.patch([NO_APPROVAL, ...ids.map((id) => dsh.plugin(id, `ctx.effect(() => () => {}, 'tools.${id}()')`))])
  const { results } = await dsh.run([ids.map((id) => reload(id, { mode: 'soft' }))])
  expect(results).toEqual(Array(2).fill(expect.stringContaining('it carries out the tool calls')))
})

test('a dependent guard is restarted, and one that a bad edit breaks is brought back', async ({ dsh, w }) => {
  reshape(dsh, LATER)
  const provide = (value: string) => w.write('provider.mjs', esm(`ctx.provide('a', { value: ${value} })`))
  const guard = esm(
    `const reason = ctx.a.value.toUpperCase(); ctx.tools.guard(({ name }) => (name === 'mcp' ? reason : undefined))`,
  ).replace(`'tools'`, `'tools', 'a'`)
  const rows = [
    { id: 'provider', name: provide('"old"') },
    { id: 'guard', name: w.write('guard.mjs', guard) },
  ]
  dsh.patch([NO_APPROVAL, { insert: rows }])
  const edit = (value: string) => () => provide(value) && ([reload('provider'), ['mcp', {}]] as any)
  const { results } = await dsh.run([edit('"new"'), edit('null')])
  expect(JSON.parse(results[0]).restarted).toEqual(['include:provider', 'include:guard'])
  expect(results[2]).toMatch(/include:guard failed to apply: .*rolled back/)
  expect([results[1], results[3]]).toEqual(['Error: NEW', 'Error: NEW'])
})

test('a row that is down is not reported as reloaded until it runs', async ({ dsh, w }) => {
  reshape(dsh, LATER)
  const body = `await null; if (process.getBuiltinModule('fs').readFileSync('state', 'utf8') === 'bad') throw new Error('bad state')
    ctx.on('tools/ptc-dispatch-log', (_dispatch, next) => next())`
  w.write('state', 'good')
  dsh.patch([NO_APPROVAL, { insert: [{ id: 'p', name: w.write('p.mjs', esm(body)) }] }])
  const { results } = await dsh.run([
    () => w.write('state', 'bad') && ([reload('p'), reload('p'), ['mcp', {}]] as any),
    () => w.write('state', 'good') && (reload('p', { mode: 'soft' }) as any),
  ])
  for (const text of results.slice(0, 2)) expect(text).toMatch(/bad state.*old code does not run either/)
  expect(results[2]).toContain('is down since a failed reload')
  expect(JSON.parse(results[3])).toMatchObject({ previousPhase: 'not-loaded', phase: 'active' })
})

test('a computed secret is hidden, and a computed serverName is found', async ({ dsh, w }) => {
  reshape(dsh, LATER)
  const name = w.write('p.mjs', esm(''))
  dsh.patch(`- ${JSON.stringify(NO_APPROVAL)}
- insert: [{id: p, name: ${name}, config: {serverName: !!js "'com' + 'puted'", apiKey: !!js "'made-' + 'at-boot'"}}]`)
  const leak = esm(`throw new Error(config.apiKey)`)
  const { results } = await dsh.run([() => w.write('p.mjs', leak) && (reload('computed') as any)])
  expect(results[0]).toContain('failed to apply: [hidden apiKey]')
})

test.for([
  { what: 'dependents', edits: HIDDEN_SERVICES, message: 'does not show what depends on include:p' },
  { what: 'queue of edits', edits: HIDDEN_QUEUE, message: 'cannot be made to hold back edits' },
])('a DSH that hides its $what has only gateway servers reloaded', async ({ edits, message }, { dsh, w }) => {
  reshape(dsh, edits)
  const script = `await until(() => ctx.get('hmr')); return [await reload('p'), applied, await reload('s')]`
  const counted = dsh.plugin('p', 'globalThis.applied = (globalThis.applied ?? 0) + 1')
  dsh.configure([w.scripted('s')], NO_APPROVAL, counted, driver(dsh, script))
  expect(await outcomeOf(dsh)).toEqual([
    expect.stringContaining(message),
    1,
    expect.stringContaining('"reloaded"'),
  ])
})

test.for([
  ['getAll', 'tools.getAll = getAll'],
  ['registrations', 'tools.getAll = () => []; tools.registrations = { getAll }'],
])("a native server's changes are read from %s", async ([, shape], { dsh, w }) => {
  const listing = dsh.plugin(
    'listing',
    `${REGISTRY} const getAll = (agent) => [...tools.view(agent).visible.values()]
     tools.schemas = undefined; ${shape}`,
  )
  const toolsFile = w.write('tools.json', [{ name: 'stays' }, { name: 'changes' }])
  const config = { ...w.scripted('s', { toolsFile }), transport: 'stdio' }
  dsh.patch([listing, { insert: [{ id: 'row', name: NATIVE, config }] }])
  const edited = [{ name: 'stays' }, { name: 'changes', description: 'Now described' }]
  const { results } = await dsh.run([() => w.write('tools.json', edited) && (reload('s') as any)])
  expect(JSON.parse(results[0]).tools).toEqual({ added: [], removed: [], changed: ['mcp__s__changes'] })
})

test("a held call does not run where it cannot be given its tool's own redaction", async ({ dsh }) => {
  const body = `ctx.effect(() => () => globalThis.whileStopping?.()); ${tool('p', `'raw'`, 'projectContent: () => [],')}`
  const script = `const held = until(() => globalThis.isStopping).then(() => { globalThis.hasArrived = true; return call('p') })
    globalThis.whileStopping = () => { globalThis.isStopping = true; return until(() => globalThis.hasArrived).then(() => sleep(20)) }
    await reload('p')
    return held`
  dsh.patch([NO_APPROVAL, dsh.plugin('p', body), driver(dsh, script)])
  expect(await outcomeOf(dsh)).toBe('Error: Not run: the tool was reloaded meanwhile. Call it again.')
})
