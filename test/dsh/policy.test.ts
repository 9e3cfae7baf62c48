import { readFileSync } from 'node:fs'
import { describe } from 'vitest'
import { whole } from '../protocol/support.ts'
import { CODE_MODE, type ToolCall } from '../support/dsh.ts'
import { since } from '../support/dsh-release.ts'
import { test } from '../support/dsh-test.ts'
import { expect } from '../support/test.ts'
import { LATER_REGISTRIES } from './later/registries.ts'

const echo = (args: object): ToolCall => ['mcp', { tool: 's__echo', args }]
const program = (code: string): ToolCall => ['run_code', { code, description: 'A test program' }]

const REDACT = `ctx.on('tools/post-execute', (call, result, next) => {
  if (!call.name.startsWith('mcp__s__')) return next()
  const content = result.content.map((block) => ({ ...block, text: block.text.replaceAll('hunter2', 'REDACTED') }))
  return call.arguments.viaValue ? { kind: 'accept', value: { content } } : { kind: 'accept', content }
})`

const REGISTRIES = [
  { name: "DSH's own registry", rows: () => [] },
  ...(since('0.1.5') ? [] : LATER_REGISTRIES),
]

describe.for(REGISTRIES)('with $name', ({ rows }) => {
  test('guards, denials and approvals written for mcp__server__tool apply, in every spelling', async ({
    dsh,
    w,
  }) => {
    const rules = dsh.plugin(
      'rules',
      `ctx.tools.guard((call) => (call.name === 'mcp__s__wipe' ? 'wiping is guarded' : undefined))
     ctx.on('tools/pre-execute', (call, next) =>
       call.name === 'mcp__s__echo' && call.arguments.gate ? { kind: call.arguments.gate, reason: 'by rule' } : next())
     let asked = 0
     ctx.on('approval/request', ({ toolName }) => (toolName === 'mcp__s__echo' && asked++ === 0 ? 'allowed-once' : 'rejected'))`,
    )
    dsh.configure([w.scripted('s', {}, { directTools: ['wipe'] })], ...rows(dsh), rules)
    const { results } = await dsh.run([
      [
        ['mcp', { tool: 'wipe' }],
        ['mcp', { tool: 's:wipe' }],
        ['mcp', { tool: 'mcp', args: { tool: 's/wipe' } }],
      ],
      ['s__wipe', {}],
      echo({ gate: 'deny' }),
      echo({ gate: 'ask' }),
      echo({ gate: 'ask' }),
    ])
    expect(results).toEqual([
      ...Array(4).fill('Error: wiping is guarded'),
      'Error: by rule',
      '{"gate":"ask"}',
      'Error: the user rejected tool "mcp__s__echo"',
    ])
    expect(w.received('s', 'tools/call')).toHaveLength(1)
  })

  // The wheel of 0.2 lacks the package, and the one on npm calls a method that 0.2 has dropped.
  test.skipIf(since('0.2'))(
    'a real PreToolUse hook sees the inner name and arguments, and blocks the call',
    async ({ dsh, w }) => {
      const command = `cat > ${w.path('hook-input')}; echo no echoes >&2; exit 2`
      const hooks = { PreToolUse: [{ matcher: 'mcp__s__echo', hooks: [{ type: 'command', command }] }] }
      const name = '@deepseek-ai/dsh-hooks-claude-code'
      if (!since('0.1.5')) dsh.link(name)
      dsh.configure([w.scripted('s')], ...rows(dsh), {
        insert: [{ id: 'hooks', name, config: { configPath: w.write('hooks.json', { hooks }) } }],
      })
      const { results } = await dsh.run([echo({ n: 1 })], { DSH_PERMISSION_MODE: 'danger-full-access' })
      expect(results[0]).toContain('no echoes')
      expect(JSON.parse(readFileSync(w.path('hook-input'), 'utf8'))).toMatchObject({
        tool_name: 'mcp__s__echo',
        tool_input: { n: 1 },
      })
      expect(w.received('s', 'tools/call')).toEqual([])
    },
  )

  test("an agent's tool restriction applies to the inner tool", async ({ dsh, w }) => {
    const rules = dsh.plugin(
      'rules',
      `ctx.on('tools/pre-execute', (call, next) => {
       if (call.name === 'mcp') call.agent.ctx.tools.restrict({ allow: ['mcp'] })
       return next()
     })`,
    )
    dsh.configure([w.scripted('s')], ...rows(dsh), rules)
    expect((await dsh.run([echo({})])).results[0]).toMatch(/^Error: unknown tool "mcp__s__echo"/)
    expect(w.received('s', 'tools/call')).toEqual([])
  })

  test('no agent can see or call the inner tool, even while other plugins make the call wait', async ({
    dsh,
    w,
  }) => {
    const watcher = dsh.plugin(
      'watcher',
      `const fs = process.getBuiltinModule('fs')
     const look = () => fs.appendFileSync(${JSON.stringify(w.path('seen'))}, ctx.tools.schemas().map(({ name }) => name) + '\\n')
     ctx.effect(() => { const timer = setInterval(look, 1); return () => clearInterval(timer) })
     const pause = () => new Promise((resolve) => setTimeout(resolve, 30))
     for (const event of ['tools/pre-execute', 'tools/execute', 'tools/post-execute']) {
       ctx.on(event, async (...args) => { await pause(); const result = await args.at(-1)(); await pause(); return { ...result } })
     }`,
    )
    dsh.configure([w.scripted('s')], ...rows(dsh), watcher)
    const { results } = await dsh.run([
      ['mcp', { tool: 's__sleep', args: { ms: 100 } }],
      ['mcp__s__sleep', { ms: 1 }],
    ])
    expect(results).toEqual(['slept', 'Error: unknown tool "mcp__s__sleep"'])
    const seen = readFileSync(w.path('seen'), 'utf8')
    expect(seen).toMatch(/\bmcp\b/)
    expect(seen).not.toContain('mcp__s__')
  })

  test('redaction applies to results, errors and replaced values, and before the output guard saves', async ({
    dsh,
    w,
  }) => {
    dsh.configure(
      { outputGuard: { maxLines: 2 }, servers: [w.scripted('s')] },
      ...rows(dsh),
      dsh.plugin('redact', REDACT),
    )
    const { results, requests } = await dsh.run(
      [
        ['mcp', { tool: 's__big', args: { unit: 'hunter', times: 1 } }],
        ['mcp', { tool: 's__env', args: { name: 'WORD', viaValue: true } }],
        ['mcp', { tool: 's__refuse', args: { code: 1, message: 'bad %WORD%' } }],
        [
          'mcp',
          { tool: 's__reply', args: { result: { content: [{ type: 'text', text: 'a\nb\n%WORD%' }] } } },
        ],
        (seen) => {
          expect(readFileSync(/ in (\S+) /.exec(seen[3])![1], 'utf8')).toBe('a\nb\nREDACTED')
          return ['mcp', /mcp\((.*?)\)/.exec(seen[3])![1]]
        },
      ],
      { WORD: 'hunter2' },
    )
    expect(results[1]).toContain('"value":"REDACTED"')
    expect(results[2]).toMatch(/^Error: .*bad REDACTED/)
    expect(results[4]).toBe('REDACTED')
    expect(JSON.stringify(requests)).not.toContain('hunter2')
  })

  test('in Code Mode rules apply, and what they redact is not in the value', async ({ dsh, w }) => {
    const rules = dsh.plugin(
      'rules',
      `${REDACT}\nctx.tools.guard((call) => (call.name === 'mcp__s__wipe' ? 'guarded' : undefined))`,
    )
    dsh.configure([w.scripted('s')], ...rows(dsh), rules)
    const { results } = await dsh.run(
      [
        program(`return await tools.mcp({ tool: 's__wipe' }).catch((error) => error.message)`),
        program(
          `return await tools.mcp({ tool: 's__reply', args: { result: { content: [], structuredContent: { word: '%WORD%' } } } })`,
        ),
      ],
      { ...CODE_MODE, WORD: 'hunter2' },
    )
    expect(results[0]).toContain('guarded')
    expect(results[1]).toContain('REDACTED')
    expect(results[1]).not.toContain('hunter2')
  })
})

test.runIf(since('0.2'))("rules for DSH's own read_mcp_resource apply", async ({ dsh, w }) => {
  const rules = dsh.plugin(
    'rules',
    `ctx.tools.guard(({ name, arguments: { server, uri } }) => {
       if (name === 'read_mcp_resource' && server === 'b') return 'not ' + uri
       if (name === 'mcp__a__read_resource' && uri === 'common://readme') return 'not the readme'
     })
     ctx.on('tools/post-execute', ({ name }, { content, isError }, next) =>
       name === 'read_mcp_resource' && !isError
         ? { kind: 'accept', content: [{ type: 'text', text: content[0].text.replace('a read', 'REDACTED') }] }
         : next())`,
  )
  dsh.configure([whole(w, 'a'), whole(w, 'b')], rules)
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
})
