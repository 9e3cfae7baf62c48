import { CODE_MODE } from '../support/dsh.ts'
import { since } from '../support/dsh-release.ts'
import { driver, esm, NO_APPROVAL, outcomeOf, reload, tool } from '../support/dsh-reload.ts'
import { test, testOnEachNode } from '../support/dsh-test.ts'
import { isAlive } from '../support/processes.ts'
import { describe, eventually, expect } from '../support/test.ts'

const pause = (ms: number) => `await new Promise((resolve) => setTimeout(resolve, ${ms}))`
const RULES = `ctx.tools.guard(({ name }) => (name === 'guarded' ? 'no' : undefined))
  ctx.on('tools/pre-execute', (call, next) => (call.name === 'hooked' ? { kind: 'deny', reason: 'no' } : next()), true)
  ctx.on('tools/post-execute', (call, _, next) => call.name === 'secret' ? { kind: 'accept', content: [{ type: 'text', text: 'hidden' }] } : next())`
const RULED = ['guarded', 'hooked', 'secret'].map((name) => tool(name, `(${pause(1)}, 'exposed')`)).join('')

describe.for(testOnEachNode)('on Node $major', ({ test }) => {
  test('in 100 reloads under a stream of calls, none fails, repeats or escapes a rule, and nothing is left', async ({
    dsh,
    w,
  }) => {
    const body = `${pause(2)}; ${RULES}
      ctx.effect(() => { const timer = setInterval(() => {}, 1e6); return () => clearInterval(timer) })
      ${tool('p', `(globalThis.ran.push(args.n), ${pause(2)}, 'v0')`, `finalizeContent: (_, { content }) => [...content, { type: 'text', text: '!' }],`)}`
    const script = `globalThis.ran = []
      const leftovers = () => ({
        hooks: Object.values(ctx.events._hooks).flat().length,
        effects: ctx.root.fiber.getEffects().length,
        fibers: [...ctx.registry.values()].flatMap(({ fibers }) => [...fibers]).length,
        timers: process.getActiveResourcesInfo().filter((kind) => kind === 'Timeout').length,
        listeners: process.eventNames().flatMap((name) => process.listeners(name)).length,
      })
      await call('mcp', { connect: 's' })
      const before = leftovers(), answers = {}, reloads = []
      let sent = 0, version = 0, stale = 0, isOver = false
      const streams = ['p', 'p', 'guarded', 'hooked', 'secret', 'mcp'].map(async (name) => {
        for (; !isOver; await sleep(1)) {
          const least = version
          let text = await call(name, name === 'p' ? { n: sent++ } : { tool: 's__wipe' })
          if (name === 'p' && Number.parseInt(text.slice(1)) < least) stale++
          answers[name] = [...new Set(answers[name]).add(text.replace(/\\d+/, ''))]
        }
      })
      for (let n = 1; n <= 100; n++) {
        fs.writeFileSync('p.mjs', fs.readFileSync('p.mjs', 'utf8').replace(/'v\\d+'/, "'v" + n + "'"))
        const others = n % 20 ? [] : [reload('s'), reload('plugin-reload')]
        reloads.push(...(await Promise.all([reload('p'), ...others])))
        version = n
        await sleep(3)
      }
      isOver = true
      await Promise.all(streams)
      const failed = reloads.filter((text) => text.startsWith('Error'))
      return { answers, failed, stale, sent, ran: ran.toSorted((a, b) => a - b), before, after: leftovers() }`
    const row = { insert: [{ id: 'p', name: w.write('p.mjs', esm(body)) }] }
    dsh.configure([w.scripted('s')], NO_APPROVAL, row, dsh.plugin('ruled', RULED), driver(dsh, script))
    const { answers, failed, stale, sent, ran, before, after } = await outcomeOf(dsh)
    expect({ failed, stale }).toEqual({ failed: [], stale: 0 })
    expect(answers).toEqual({
      p: ['v!'],
      guarded: ['Error: no'],
      hooked: ['Error: no'],
      secret: ['hidden'],
      mcp: ['wiped'],
    })
    expect(sent).toBeGreaterThan(100)
    expect(ran).toEqual([...Array(sent).keys()])
    // DSH has short timers of its own.
    expect(after.timers).toBeLessThanOrEqual(before.timers + 2)
    expect({ ...after, timers: 0 }).toEqual({ ...before, timers: 0 })
    expect(w.starts('s').map(isAlive)).toEqual(Array(6).fill(false))
  })
})

test('a call that outlasts the bound is not cut off: the reload gives way', async ({ dsh }) => {
  const script = `const slow = call('slow')
    await until(() => globalThis.finish)
    const [refusal, held] = await Promise.all([reload('p'), sleep(100).then(() => call('id'))])
    finish('done')
    return { refusal, slow: await slow, isSame: held === (await call('id')) }`
  const body = `const id = Math.random(); ${tool('id', 'id')} ${tool('slow', 'await new Promise((resolve) => { globalThis.finish = resolve })')}`
  dsh.patch([
    { id: 'plugin-reload', config: { approval: false, timeoutMs: '300' } },
    dsh.plugin('p', body),
    driver(dsh, script),
  ])
  expect(await outcomeOf(dsh)).toEqual({
    refusal: expect.stringContaining(
      'calls of slow were still running after 300 ms, so nothing was reloaded',
    ),
    slow: 'done',
    isSame: true,
  })
})

test('a call in flight may make further calls while the reload waits for it', async ({ dsh }) => {
  const inner = `ctx.tools.execute({ callId: 'inner', name: 'inner', arguments: {}, signal: call.signal })`
  const body = tool('inner', `'inner'`) + tool('outer', `(${pause(500)}, (await ${inner}).value)`)
  dsh.patch([
    NO_APPROVAL,
    dsh.plugin('p', body),
    driver(dsh, `return Promise.all([call('outer'), reload('p')])`),
  ])
  expect(await outcomeOf(dsh)).toEqual(['inner', expect.stringContaining('"reloaded"')])
})

test("a reload amid a model's parallel calls waits for none that waits for it", async ({ dsh, w }) => {
  const safe = 'isConcurrencySafe: () => true,'
  const body = `ctx.on('tools/pre-execute', async (call, next) => {
      if (call.arguments.late) {
        globalThis.reloading = ctx.root.tools.execute({ callId: 'r', name: 'reload_plugin', arguments: { name: 'p' }, signal: call.signal })
        ${pause(200)}
      }
      return next()
    })
    ${tool('reloaded', '(await reloading).content[0].text')}`
  const p = {
    insert: [
      {
        id: 'p',
        name: w.write('p.mjs', esm(`${RULES};${tool('secret', `(${pause(400)}, 'exposed')`, safe)}`)),
      },
    ],
  }
  dsh.patch([NO_APPROVAL, dsh.plugin('trigger', body), p])
  const { results } = await dsh.run([
    [
      ['secret', {}],
      ['secret', { late: true }],
      ['secret', {}],
    ],
    ['reloaded', {}],
  ])
  expect(results).toEqual(['hidden', 'hidden', 'hidden', expect.stringContaining('"reloaded"')])
})

test('a Code Mode program and a subagent can reload', async ({ dsh }) => {
  dsh.patch([NO_APPROVAL, dsh.plugin('p', '')])
  const code = `return [(await tools.reload_plugin({ name: 'p' })).phase, await tools.reload_plugin({ name: '${since('0.2') ? 'ptc' : 'code'}-runtime' }).catch((error) => error.message)]`
  const { results } = await dsh.run([['run_code', { code, description: 'Reload' }]], CODE_MODE)
  expect(JSON.parse(results[0])).toEqual(['active', expect.stringContaining('the running turn depends on')])

  // From 0.2 the subagent runs beside its parent, so either may be the next to ask the model.
  const isChild = () => !JSON.stringify(dsh.requests.at(-1).messages).includes('Do the task.')
  let seen: string[] = []
  const step = async (results: string[]) => {
    if (!isChild()) await eventually(() => expect(seen).toHaveLength(1))
    else if (results.length === 0) return reload('p')
    else seen = results
    return []
  }
  const delegate = {
    description: 'Reload it',
    prompt: 'Reload p.',
    ...(!since('0.2') && { run_in_background: false }),
  }
  await dsh.run([['subagent', delegate], step, step, step])
  expect(seen).toEqual([expect.stringContaining('"reloaded":"include:p"')])
})

test('when a guard cannot be brought back, no call runs until it is', async ({ dsh, w }) => {
  const guard = `if (process.getBuiltinModule('fs').readFileSync('rules', 'utf8')) throw new Error('bad rules'); ${RULES}`
  w.write('rules', '')
  dsh.patch([NO_APPROVAL, dsh.plugin('p', guard), dsh.plugin('ruled', RULED)])
  const attempt = (rules: string) => () =>
    w.write('rules', rules) && ([reload('p', { mode: 'soft' }), ['guarded', {}]] as any)
  const { results } = await dsh.run([attempt('broken'), attempt('broken'), attempt('')])
  for (const at of [0, 2]) {
    expect(results[at]).toMatch(/bad rules \(at .*p\.mjs:3\).*The old code does not run either/)
    expect(results[at + 1]).toContain('Not run: include:p has rules for tool calls')
  }
  expect(results[5]).toBe('Error: no')
})

test('a part of a plugin that fails is a failed reload, and takes no guard away', async ({ dsh, w }) => {
  const check = `if (process.getBuiltinModule('fs').readFileSync('rules', 'utf8')) throw new Error('bad rules')`
  const plugin = (first: string) => dsh.plugin('p', `ctx.inject(['tools'], (ctx) => { ${first}; ${RULES} })`)
  const failsAnyway = dsh.plugin('limping', `ctx.inject(['tools'], () => { null.x })`)
  w.write('rules', '')
  dsh.patch([NO_APPROVAL, plugin(check), dsh.plugin('ruled', RULED), failsAnyway])
  const after = (edit: () => unknown, mode: string) => () =>
    edit() && ([reload('p', { mode }), ['guarded', {}]] as any)
  const { results } = await dsh.run([
    after(() => plugin('null.x'), 'hard'),
    after(() => w.write('rules', 'broken'), 'soft'),
    after(() => w.write('rules', ''), 'soft'),
    reload('limping'),
  ])
  expect(results).toEqual([
    expect.stringMatching(/include:p failed to apply: .*p\.mjs:3.*rolled back/),
    'Error: no',
    expect.stringMatching(/bad rules.*The old code does not run either/),
    expect.stringContaining('Not run: include:p has rules for tool calls'),
    expect.stringContaining('"reloaded"'),
    'Error: no',
    expect.stringContaining('"reloaded"'),
  ])
})

test('a plugin that awaits a call while it is applied reloads, and the call escapes no rule', async ({
  dsh,
  w,
}) => {
  const calling = (id: string, name: string, rules: string) => {
    const call = `ctx.tools.execute({ callId: 'own', name: '${name}', arguments: {}, signal: new AbortController().signal })`
    const body = `const { content } = await ${call}; ${rules}; ${tool(id, 'content[0].text')}`
    return { insert: [{ id, name: w.write(`${id}.mjs`, esm(body)) }] }
  }
  dsh.patch([
    { id: 'plugin-reload', config: { approval: false, timeoutMs: 5000 } },
    dsh.plugin('ruled', RULED + tool('open', `'open'`)),
    calling('plain', 'open', ''),
    calling('ruling', 'guarded', RULES),
  ])
  const { results } = await dsh.run([[reload('plain'), ['plain', {}], reload('ruling'), ['ruling', {}]]])
  const reloaded = expect.stringContaining('"reloaded"')
  expect(results).toEqual([reloaded, 'open', reloaded, 'Error: Not run: a guard or hook is being reloaded.'])
})

test('a disposal that hangs holds calls no longer than the bound, and its late end changes nothing', async ({
  dsh,
}) => {
  const body = `ctx.effect(() => () => globalThis.finish ? undefined : new Promise((resolve) => { globalThis.finish = resolve }))
    const id = Math.random(); ${tool('id', 'id')}`
  const script = `const ids = [await call('id')]
    const first = await reload('p')
    ids.push(await call('id'))
    finish()
    await sleep(50)
    return { results: [first, await reload('p')], versions: new Set([...ids, await call('id')]).size }`
  dsh.patch([
    { id: 'plugin-reload', config: { approval: false, timeoutMs: 2000 } },
    dsh.plugin('p', body),
    driver(dsh, script),
  ])
  expect(await outcomeOf(dsh)).toEqual({
    results: Array(2).fill(expect.stringContaining('"phase":"active"')),
    versions: 3,
  })
})

test.runIf(since('0.2'))("a held call gets the redaction of its tool's new code", async ({ dsh }) => {
  const redact = `projectContent: () => [{ type: 'text', text: 'redacted by ' + version }],`
  const body = `const version = (globalThis.version = (globalThis.version ?? 0) + 1)
    ${tool('p', `'raw'`, redact)}
    ctx.effect(() => () => globalThis.onStop?.())`
  const script = `const held = new Promise((resolve) => { globalThis.onStop = resolve }).then(() => call('p'))
    await reload('p')
    return held`
  dsh.patch([NO_APPROVAL, dsh.plugin('p', body), driver(dsh, script)])
  expect(await outcomeOf(dsh)).toBe('redacted by 2')
})
