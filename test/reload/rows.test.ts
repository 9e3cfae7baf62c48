import { toolNames } from '../support/dsh.ts'
import { since } from '../support/dsh-release.ts'
import { driver, esm, NO_APPROVAL, outcomeOf, reload, tool } from '../support/dsh-reload.ts'
import { test } from '../support/dsh-test.ts'
import { eventually, expect } from '../support/test.ts'

const counted = (name: string) =>
  `globalThis.${name} = (globalThis.${name} ?? 0) + 1; ${tool(name, `globalThis.${name}`)}`

test('the definition is small, and one line turns the row off', async ({ dsh }) => {
  const { requests } = await dsh.run([])
  const definition = requests[0].tools[toolNames(requests[0]).indexOf('reload_plugin')]
  expect(Buffer.byteLength(JSON.stringify(definition))).toBeLessThanOrEqual(450)
  dsh.patch('- { id: plugin-reload, disabled: true }')
  const names = toolNames((await dsh.run([])).requests[0])
  expect([names.includes('mcp'), names.includes('reload_plugin')]).toEqual([true, false])
})

test('a name that is unknown, partial, ambiguous or disabled, and a dry run, change nothing', async ({
  dsh,
  w,
}) => {
  const twin = w.write('twin.mjs', esm(''))
  const twins = [
    { id: 'one', name: twin },
    { id: 'two', name: twin },
    { id: 'off', name: twin, disabled: true },
  ]
  dsh.patch([NO_APPROVAL, dsh.plugin('weather', counted('applied')), { insert: twins }])
  const cases: [any, string][] = [
    [reload('zzzzzz'), '\n- include:weather ('],
    [reload('weath'), 'nothing was reloaded. Did you mean:\n- include:weather'],
    [reload(twin), `Name one by its id:\n- include:two (${twin})\n- include:one`],
    [reload('off', { mode: 'hard' }), 'include:off is disabled'],
    [reload('  '), '"name" is blank'],
    [['reload_plugin', {}], '"name" is blank'],
    [reload('weather', { mode: 'firm' }), '"mode" must be one of auto, soft, hard'],
    [reload('weather', { dryRun: true }), '"dryRun" is not a parameter'],
  ]
  const dry = ['include:weather', 'weather', w.path('weather.mjs'), 'weather.mjs'].map((name) =>
    reload(name, { dry_run: 'true' }),
  )
  const { results } = await dsh.run([[...cases.map(([call]) => call), ...dry, ['applied', {}]]])
  for (const [at, [, message]] of cases.entries()) {
    expect(results[at]).toMatch(/^Error: reload_plugin: /)
    expect(results[at]).toContain(message)
  }
  for (const text of results.slice(cases.length, -1)) {
    expect(JSON.parse(text)).toEqual({
      dryRun: true,
      wouldReload: { entryId: 'include:weather', module: w.path('weather.mjs'), phase: 'active' },
      strategy: 'hard',
      wouldRestart: ['include:weather'],
    })
  }
  expect(results.at(-1)).toBe('1')
})

test('other instances and dependents are reported, and a dependent that breaks rolls all back', async ({
  dsh,
  w,
}) => {
  const provide = (value: string) =>
    w.write('provider.mjs', esm(`ctx.provide(config.service, { value: ${value} })`))
  const name = provide('"old"')
  const user = esm(`const text = ctx.a.value.toUpperCase(); ${tool('user', 'text')}`).replace(
    `'tools'`,
    `'tools', 'a'`,
  )
  const rows = ['a', 'b'].map((id) => ({ id, name, config: { service: id } }))
  dsh.patch([NO_APPROVAL, { insert: [...rows, { id: 'user', name: w.write('user.mjs', user) }] }])
  const edit = (value: string) => () => provide(value) && ([reload('b'), ['user', {}]] as any)
  const { results } = await dsh.run([edit('"new"'), edit('null'), reload('b', { mode: 'soft' })])
  expect(JSON.parse(results[0]).restarted).toEqual(['include:a', 'include:b', 'include:user'])
  expect(results[2]).toMatch(/include:user failed to apply: .*user\.mjs:3.*rolled back/)
  expect([results[1], results[3]]).toEqual(['NEW', 'NEW'])
  expect(JSON.parse(results[4]).restarted).toEqual(['include:b'])
})

test('a group reloads all of its leaves or none', async ({ dsh, w }) => {
  const leaf = (id: string, body: string) => ({ id, name: w.write(`${id}.mjs`, esm(body)) })
  const group = (id: string, ...config: object[]) => ({ id, name: 'cordis:group', group: true, config })
  const off = { ...leaf('off', 'throw 1'), disabled: true }
  dsh.patch([
    NO_APPROVAL,
    { insert: [group('all', leaf('a', tool('a', '1')), off, group('inner', leaf('b', tool('b', '1'))))] },
  ])
  const edit = (b: string) => () => {
    leaf('a', tool('a', '2'))
    leaf('b', b)
    return [reload('all'), ['a', {}], ['b', {}]] as any
  }
  const { results } = await dsh.run([edit('null.x'), edit('const = 1'), edit(tool('b', '2'))])
  expect(results[0]).toContain('include:b failed to apply')
  expect(results[3]).toContain('include:b failed to import')
  expect(JSON.parse(results[6]).restarted).toEqual(['include:a', 'include:b'])
  expect(results.filter((_, at) => at % 3 > 0).join('')).toBe('111122')
})

test('a live patch edit still applies after a reload and a rollback', async ({ dsh, w }) => {
  dsh.followEdits()
  const source = esm(`process.getBuiltinModule('fs').writeFileSync(config.mark, '{"started":1}\\n')`)
  const name = w.write('p.mjs', source)
  const patch = (log: string) =>
    dsh.patch([NO_APPROVAL, { insert: [{ id: 'p', name, config: { mark: w.path(log) } }] }])
  patch('first.log')
  const { code } = await dsh.run([
    reload('p'),
    () => w.write('p.mjs', esm('null.x')) && (reload('p') as any),
    async () => {
      patch('second.log')
      await eventually(() => expect(w.starts('second')).toEqual([1]))
      return []
    },
  ])
  expect(code).toBe(0)
})

test('soft keeps the config of a live edit', async ({ dsh, w }) => {
  dsh.followEdits()
  const name = w.write(
    'p.mjs',
    esm(`process.getBuiltinModule('fs').appendFileSync('p.log', JSON.stringify(config) + '\\n')`),
  )
  const patch = (started: number) =>
    dsh.patch([NO_APPROVAL, { insert: [{ id: 'p', name, config: { started } }] }])
  patch(1)
  await dsh.run([
    reload('p', { mode: 'soft' }),
    async () => {
      patch(2)
      await eventually(() => expect(w.starts('p')).toContain(2))
      return [reload('p', { mode: 'soft' }), reload('p')]
    },
  ])
  expect(w.starts('p')).toEqual([1, 1, 2, 2, 2])
})

test('a live edit that comes amid a reload waits for its end', async ({ dsh, w }) => {
  dsh.followEdits()
  const body = `(globalThis.events ??= []).push('start ' + config.n)
    ctx.effect(() => async () => { await globalThis.whileStopping?.(); events.push('stop ' + config.n) })`
  // The first edit shows that DSH is watching. The second gets the time to overtake the reload: 0.2 waits 2 s
  // for a file to stop changing.
  const script = `const file = 'dsh/profiles/headless/cordis.patch.yml'
    const edit = (n) => {
      fs.writeFileSync('next.yml', fs.readFileSync(file, 'utf8').replace(/"n": \\d/, '"n": ' + n))
      fs.renameSync('next.yml', file)
    }
    await until(() => ctx.get('hmr'))
    for (let n = 0; !events.includes('start 1'); await sleep(50)) if (n++ % 100 === 0) edit(1)
    events.length = 0
    globalThis.whileStopping = () => {
      globalThis.whileStopping = undefined
      edit(2)
      return sleep(${since('0.2') ? 3500 : 1000})
    }
    await reload('p')
    await until(() => events.includes('start 2'))
    return events`
  const row = { id: 'p', name: w.write('p.mjs', esm(body)), config: { n: 0 } }
  dsh.patch([NO_APPROVAL, { insert: [row] }, driver(dsh, script)])
  expect(await outcomeOf(dsh)).toEqual(['stop 1', 'start 1', 'stop 1', 'start 2'])
})

test("a reload that would end DSH's following of the profile is refused", async ({ dsh }) => {
  dsh.followEdits()
  const script = `await until(() => ctx.get('hmr')); return reload('timer', { mode: 'soft' })`
  dsh.patch([NO_APPROVAL, driver(dsh, script)])
  expect(await outcomeOf(dsh)).toContain('DSH would not follow edits to the profile')
})

test("a plugin's error reaches the model without its credentials", async ({ dsh, w }) => {
  const config = { nested: [{ apiKey: 'from-config' }], url: 'db://me:hunter22@host', folder: w.folder }
  dsh.patch([NO_APPROVAL, { insert: [{ id: 'p', name: w.write('p.mjs', esm('')), config }] }])
  const leak = esm('throw new Error(JSON.stringify(config) + process.env.MY_TOKEN)')
  const { results } = await dsh.run([() => w.write('p.mjs', leak) && (reload('p') as any)], {
    MY_TOKEN: 'from-environment',
  })
  expect(results[0]).not.toMatch(/from-config|hunter22|from-environment/)
  expect(results[0]).toContain(`"folder":"${w.folder}"}[hidden MY_TOKEN] (at ${w.path('p.mjs')}:3)`)
})

test.runIf(since('0.2'))(
  'so does one that repeats a setting which can change without a restart',
  async ({ dsh, w }) => {
    const head = `import z from '@deepseek-ai/schemastery'; export const Config = z.object({ apiKey: z.string().volatile() })`
    const file = 'dsh/profiles/headless/p.mjs'
    const row = { id: 'p', name: w.write(file, esm('', head)), config: { apiKey: 'in-a-box' } }
    dsh.patch([NO_APPROVAL, { insert: [row] }])
    const leak = esm('throw new Error(config.apiKey.get())', head)
    const { results } = await dsh.run([() => w.write(file, leak) && (reload('p') as any)])
    expect(results[0]).toContain('failed to apply: [hidden apiKey]')
  },
)

test('what the turn depends on is refused with the reason', async ({ dsh }) => {
  dsh.patch([NO_APPROVAL])
  const names = ['tools', 'llm', 'session', 'system-prompt', 'agent-loop', 'headless-startup', 'include']
  const { results, code } = await dsh.run([names.map((name) => reload(name, { mode: 'soft' }))])
  expect([code, results.length]).toEqual([0, names.length])
  for (const text of results) expect(text).toContain('the running turn depends on')
  expect(results[0]).toContain('it provides the service "tools"')
  expect(results[5]).toContain('it would restart include:headless-runner, which runs the task')
})

test("without Node's loader, hard says so and soft works", async ({ dsh }) => {
  const hide = tool('hide', `ctx.get('loader').internal = undefined`)
  dsh.patch([NO_APPROVAL, dsh.plugin('p', counted('applied') + hide)])
  const { results } = await dsh.run([
    [['hide', {}], reload('p', { mode: 'hard' }), reload('p', { mode: 'soft' }), ['applied', {}]],
  ])
  expect(results[1]).toContain("Node's module loader cannot be reached")
  expect(results[3]).toBe('2')
})

test('a plugin reload needs approval, but not a dry run, a server, or an agent with full access', async ({
  dsh,
  w,
}) => {
  const native = {
    id: 'row',
    name: '@deepseek-ai/dsh-mcp-client',
    config: { ...w.scripted('native'), transport: 'stdio' },
  }
  const answers = `const answers = ['rejected', 'allowed-once'], asked = []
    ctx.on('approval/request', ({ reason }, next) => { asked.push(reason); return answers.shift() ?? next() })
    ${tool('asked', 'asked.join("|")')}`
  const wrong = { id: 'plugin-reload', config: { approval: 'perhaps' } }
  dsh.configure([w.scripted('s')], wrong, dsh.plugin('p', counted('applied')), dsh.plugin('user', answers), {
    insert: [native],
  })
  const free = [reload('p', { dry_run: true }), reload('s'), reload('native')]
  const { results, stderr } = await dsh.run([
    [...free, reload('p'), reload('p'), reload('p', { mode: 'soft' }), ['applied', {}], ['asked', {}]],
  ])
  expect(stderr).toContain('"approval" must be true or false')
  expect(results.slice(0, 6).map((text) => text.startsWith('Error'))).toEqual([
    false,
    false,
    false,
    true,
    false,
    true,
  ])
  expect(results[3]).toMatch(/it was rejected.*"approval: false" in the config of row plugin-reload/)
  expect(results[5]).toMatch(/nobody to ask.*"approval: false"/)
  expect(results[6]).toBe('2')
  expect(results[7].split('|')).toEqual(
    Array(3).fill(expect.stringMatching(/^Reload include:p .*outside the sandbox/)),
  )

  const full = await dsh.run([[reload('p'), ['applied', {}], ['asked', {}]]], {
    DSH_PERMISSION_MODE: 'danger-full-access',
  })
  expect(full.results[1]).toBe('2')
  expect(full.results[2]).not.toContain('Reload')
})
