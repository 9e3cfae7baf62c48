import { mkdirSync, readFileSync, symlinkSync } from 'node:fs'
import { esm, NO_APPROVAL, reload, tool } from '../support/dsh-reload.ts'
import { testOnEachNode } from '../support/dsh-test.ts'
import { isAlive } from '../support/processes.ts'
import { describe, eventually, expect } from '../support/test.ts'

const PROFILE = 'dsh/profiles/headless'

describe.for(testOnEachNode)('on Node $major', ({ test }) => {
  test('hard loads edits to a plugin and all its helpers, soft does not, and nothing else changes', async ({
    dsh,
    w,
  }) => {
    const write = (version: number) => {
      for (const name of ['static', 'lazy']) w.write(`${name}.mjs`, `export default ${version}`)
      w.write('data.json', `${version}`)
      const head = `import helper from './static.mjs'; import data from './data.json' with { type: 'json' }`
      return w.write(
        'p.mjs',
        esm(tool('p', `[${version}, helper, data, (await import('./lazy.mjs')).default]`), head),
      )
    }
    w.write('its-own.mjs', 'export default Math.random()')
    const bystander = `const id = Math.random(); ${tool('other', `[id, (await import('./its-own.mjs')).default]`)}`
    const patch = dsh.patch([
      NO_APPROVAL,
      { insert: [{ id: 'p', name: write(1) }] },
      dsh.plugin('other', bystander),
    ])
    const profile = () => [patch, w.path(PROFILE, 'cordis.yml')].map((file) => readFileSync(file, 'utf8'))
    let before
    const { results, stderr } = await dsh.run([
      [
        ['other', {}],
        ['p', {}],
      ],
      () => {
        before = profile()
        write(2)
        return [reload('p', { mode: 'soft' }), ['p', {}], reload('p'), ['p', {}], ['other', {}]]
      },
    ])
    expect(stderr).toBe('')
    expect([results[1], results[3], results[5]]).toEqual(['1,1,1,1', '1,1,1,1', '2,2,2,2'])
    expect(JSON.parse(results[2]).strategy).toBe('soft')
    expect(JSON.parse(results[4])).toEqual({
      reloaded: 'include:p',
      module: w.path('p.mjs'),
      previousPhase: 'active',
      phase: 'active',
      strategy: 'hard',
      note: 'The code was loaded again from disk (4 files).',
      restarted: ['include:p'],
    })
    expect(results[6]).toBe(results[0])
    expect(profile()).toEqual(before)
  })

  test('an installed CommonJS plugin gets its own and linked files anew, and keeps its dependencies', async ({
    dsh,
    w,
  }) => {
    const modules = `${PROFILE}/node_modules`
    const write = (version: number) => {
      w.write(`${modules}/plug/helper.js`, `module.exports = ${version}`)
      w.write(`${modules}/plug/parts/a.mjs`, `export default ${version}`)
      w.write(`${modules}/dependency/index.js`, `module.exports = ${version}`)
      w.write('workspace/linked/index.js', `module.exports = require('./deep.js')`)
      w.write('workspace/linked/deep.js', `module.exports = ${version}`)
    }
    write(1)
    const answer = `[require('./helper.js'), (await import('./parts/' + 'a.mjs')).default, require('linked'), require('dependency')]`
    w.write(`${modules}/plug/package.json`, { name: 'plug', version: '1.0.0', main: 'index.js' })
    w.write(
      `${modules}/plug/index.js`,
      `module.exports = { inject: ['tools'], apply(ctx) { ${tool('p', answer)} } }`,
    )
    mkdirSync(w.path(modules, 'plug/node_modules'))
    symlinkSync(w.path('workspace/linked'), w.path(modules, 'plug/node_modules/linked'))
    dsh.patch([NO_APPROVAL, { insert: [{ id: 'p', name: 'plug' }] }])
    const { results } = await dsh.run([
      ['p', {}],
      () => {
        write(2)
        return [reload('plug', { mode: 'hard' }), ['p', {}]]
      },
      () => {
        w.write(`${modules}/plug/index.js`, '\n\nconst = 1')
        return [reload('plug'), ['p', {}]]
      },
    ])
    expect([results[0], results[2], results[4]]).toEqual(['1,1,1,1', '2,2,2,1', '2,2,2,1'])
    expect(results[3]).toContain(`(at ${w.path(modules, 'plug/index.js')}:3)`)
  })

  test('files that cross between ESM, CommonJS and TypeScript are loaded anew', async ({ dsh, w }) => {
    const write = (version: number) => {
      w.write('linked/deep.mjs', `export default ${version}`)
      w.write('linked/index.cjs', `module.exports = [${version}, require('./deep.mjs').default]`)
      w.write('plug/typed.mts', `export const typed: number = ${version}`)
      const head = `import { createRequire } from 'node:module'; import { typed } from './typed.mts'
        const linked = createRequire(import.meta.url)('../linked/index.cjs')`
      return w.write('plug/p.mjs', esm(tool('p', '[typed, linked]'), head))
    }
    dsh.patch([NO_APPROVAL, { insert: [{ id: 'p', name: write(1) }] }])
    const after = (version: number) => () => write(version) && ([reload('p'), ['p', {}]] as any)
    const { results } = await dsh.run([after(2), after(3)])
    expect([results[1], results[3]]).toEqual(['2,2,2', '3,3,3'])
  })

  test('each kind of broken edit names its place and leaves the old code, and a repair then loads', async ({
    dsh,
    w,
  }) => {
    const good = (version: number) => esm(tool('p', `${version}`))
    const name = w.write('p.mjs', good(1))
    w.write('new.mjs', '\n\n\nconst = 1')
    w.write('fine.mjs', '')
    dsh.patch([
      { id: 'plugin-reload', config: { approval: false, timeoutMs: 3000 } },
      { insert: [{ id: 'p', name }] },
    ])
    const faults = [
      [esm('const = 1'), `failed to import: SyntaxError: Unexpected token '=' (at ${name}:3)`],
      [esm('', `import './new.mjs'`), `(at ${w.path('new.mjs')}:4)`],
      [esm('', `\nimport './absent.mjs'`), `(at ${name}:2)`],
      [esm('', `\nimport { absent } from './fine.mjs'`), `(at ${name}:2)`],
      [esm('', `\nthrow new Error('at the top')`), `at the top (at ${name}:2)`],
      [
        esm(`${tool('p', '2')}\nnull.x`),
        `failed to apply: TypeError: Cannot read properties of null (reading 'x') (at ${name}:4)`,
      ],
      [good(2).replace(`'tools'`, `'tools', 'absent'`), 'it is pending'],
      [esm(`${tool('p', '2')} await new Promise(() => {})`), 'it did not finish within 3 s'],
      ['export const nothing = 1', 'invalid plugin'],
    ]
    const attempt = (source: string) => () => {
      w.write('p.mjs', source)
      return [reload('p'), ['p', {}]] as any
    }
    const { results, code } = await dsh.run([
      ...faults.map(([source]) => attempt(source)),
      () => {
        w.write('new.mjs', 'export default 3')
        return attempt(esm(tool('p', 'value'), `import value from './new.mjs'`))()
      },
    ])
    for (const [at, [, message]] of faults.entries()) {
      expect(results[2 * at]).toContain(message)
      expect(results[2 * at]).toMatch(/^Error: reload_plugin: include:p .*the old code runs on\.$/)
      expect(results[2 * at + 1]).toBe('1')
    }
    expect([code, results.at(-1)]).toEqual([0, '3'])
  })

  test('both of our own rows reload, softly and hard, and leave no process', async ({ dsh, w }) => {
    dsh.configure([w.scripted('s')], NO_APPROVAL)
    const steps = ['soft', 'hard'].flatMap((mode) =>
      ['plugin-reload', 'mcp-lazy'].map((row) => reload(row, { mode })),
    )
    const pid = ['mcp', { tool: 's__pid' }] as any
    const { results, stderr } = await dsh.run([
      pid,
      ...steps.map((step) => [step, pid]),
      [reload('s'), pid],
      async () => {
        await eventually(() => expect(w.starts('s').filter(isAlive)).toHaveLength(1))
        return []
      },
    ])
    expect(stderr).toBe('')
    expect([1, 3, 5, 7, 9].map((at) => JSON.parse(results[at]).restarted.join())).toEqual([
      ...['include:plugin-reload', 'include:mcp-lazy', 'include:plugin-reload', 'include:mcp-lazy'],
      'mcp-lazy/s',
    ])
    const [a, b, c, d] = w.starts('s')
    expect([0, 2, 4, 6, 8, 10].map((at) => Number.parseInt(results[at], 10))).toEqual([a, a, b, b, c, d])
  })
})
