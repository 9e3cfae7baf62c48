import { test } from '../../support/dsh-test.ts'
import { eventually, expect } from '../../support/test.ts'
import { batchesOnly, LATER_REGISTRIES } from './registries.ts'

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
    ...LATER_REGISTRIES.at(-1)!.rows(dsh),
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

test('status reads native rows by their evaluated config, and passes over one that names no server', async ({
  dsh,
}) => {
  const name = '@deepseek-ai/dsh-mcp-client'
  const rows = dsh.plugin(
    'rows',
    `const config = { serverName: { __jsExpr: 'process.env.NAME' } }
     const running = (fields) => {
       const fiber = { state: 2, ...fields }
       return Object.assign(fiber, { ctx: { fiber } })
     }
     const extra = [
       { options: { name: '${name}', config }, fiber: running({ config, effectiveConfig: { serverName: 'computed' } }) },
       { options: { name: '${name}', config: { host: true } }, fiber: running({ config: { host: true } }) },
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
