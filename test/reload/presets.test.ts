import type { Dsh } from '../support/dsh.ts'
import { since } from '../support/dsh-release.ts'
import { driver, esm, NO_APPROVAL, outcomeOf, tool } from '../support/dsh-reload.ts'
import { test } from '../support/dsh-test.ts'
import { expect } from '../support/test.ts'

/** As in `dsh web`, the agent has a preset, and another session has since loaded a second one. */
function inPreset(dsh: Dsh, presets: { mine: object[]; other: object[] }, script: string) {
  const name = since('0.2') ? '@deepseek-ai/dsh-agent-preset-registry' : '@deepseek-ai/dsh-agent-presets'
  // The wheel of 0.1.5 cannot list the presets that it ships.
  const config = { default: 'mine', includeShippedRoot: false }
  const rows: object[] = [{ id: 'agent-presets', name, config }]
  for (const [id, plugins] of Object.entries(presets)) {
    if (since('0.2')) rows.push({ id, name: '@deepseek-ai/dsh-agent-preset', config: { id, plugins } })
    else dsh.w.write(`dsh/.agent-presets/${id}/agent.cordis.yml`, plugins)
  }
  const join = `const presets = ctx.get('agentPresets')
    await presets.mount(agent.ctx, 'mine'); await presets.standingKeyFor?.('other')`
  dsh.patch([NO_APPROVAL, { insert: rows }, driver(dsh, `${join}; ${script}`)])
  return outcomeOf(dsh)
}

test('a plugin that two presets use gets its new code in both, by its package name', async ({ dsh, w }) => {
  const folder = 'dsh/profiles/headless/node_modules/plug'
  w.write(`${folder}/package.json`, { name: 'plug', version: '1.0.0', main: 'index.mjs' })
  const file = w.write(`${folder}/index.mjs`, esm(tool('p', '1')))
  const rows = [{ id: 'p', name: 'plug' }]
  const [reloaded, answer, whole] = await inPreset(
    dsh,
    { mine: rows, other: rows },
    `fs.writeFileSync(${JSON.stringify(file)}, ${JSON.stringify(esm(tool('p', '2')))})
    return [await reload('p'), await call('p'), await reload('agent-presets')]`,
  )
  expect(reloaded).toContain('"restarted":["include:agent-presets:p","include:agent-presets:p"]')
  expect(answer).toBe('2')
  expect(whole).toContain('the running turn depends on')
})

test("a preset's only plugin is a guard that holds while it is down, and can be reloaded again", async ({
  dsh,
  w,
}) => {
  w.write('rules', '')
  const check = `if (process.getBuiltinModule('fs').readFileSync('rules', 'utf8')) throw new Error('bad rules')`
  const name = w.write('p.mjs', esm(`${check}; ctx.tools.restrict({ deny: ['mcp'] })`))
  const other = [{ id: 'q', name: w.write('q.mjs', esm('')) }]
  const outcome = await inPreset(
    dsh,
    { mine: [{ id: 'p', name }], other },
    `const attempt = async (rules) => (fs.writeFileSync('rules', rules), [await reload('p'), await call('mcp')])
    return [...(await attempt('broken')), ...(await attempt(''))]`,
  )
  expect(outcome).toEqual([
    expect.stringContaining('The old code does not run either'),
    expect.stringContaining('has rules for tool calls'),
    expect.stringContaining('"reloaded"'),
    expect.stringContaining('unknown tool'),
  ])
})

test("the tools of a preset's native server are counted and compared", async ({ dsh, w }) => {
  const toolsFile = w.write('tools.json', [{ name: 'old' }])
  const config = { ...w.scripted('s', { toolsFile }), transport: 'stdio' }
  const outcome = await inPreset(
    dsh,
    {
      mine: [{ id: 'row', name: '@deepseek-ai/dsh-mcp-client', config }],
      other: [{ id: 'q', name: w.write('q.mjs', esm('')) }],
    },
    `fs.writeFileSync('tools.json', '[{"name": "new"}]'); return reload('s')`,
  )
  expect(outcome).toContain('"tools":{"added":["mcp__s__new"],"removed":["mcp__s__old"],"changed":[]}')
})
