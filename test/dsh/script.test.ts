import type { ToolCall } from '../support/dsh.ts'
import { test } from '../support/dsh-test.ts'
import { expect } from '../support/test.ts'

const script = (source: string): ToolCall => ['mcp', { script: source }]

test("each call of a script meets DSH's guards and approvals, side by side too", async ({ dsh, w }) => {
  const rules = dsh.plugin(
    'rules',
    `ctx.tools.guard((call) => (call.name === 'mcp__s__wipe' ? 'wiping is guarded' : undefined))
     ctx.on('tools/pre-execute', (call, next) => (call.name === 'mcp__s__echo' && call.arguments.gate ? { kind: call.arguments.gate, reason: 'by rule' } : next()))
     let asked = 0
     ctx.on('approval/request', () => (asked++ === 0 ? 'allowed-once' : 'rejected'))`,
  )
  dsh.configure([w.scripted('s')], rules)
  const { results } = await dsh.run([
    script(`await call('s__wipe')`),
    script(`const calls = [{ n: 1 }, { gate: 'deny' }, { gate: 'ask' }, { gate: 'ask' }, { n: 2 }].map((args) => call('s__echo', args))
      return (await Promise.allSettled(calls)).map(({ value, reason }) => value?.text ?? reason.message).join('|')`),
  ])
  expect(results[0]).toMatch(/line 1.*wiping is guarded\nNo call ran/)
  expect(results[1].split('\n')[0].split('|')).toEqual([
    '{"n":1}',
    's__echo: by rule',
    '{"gate":"ask"}',
    's__echo: the user rejected tool "mcp__s__echo"',
    '{"n":2}',
  ])
  expect(w.received('s', 'tools/call')).toHaveLength(3)
})

test('nothing reaches a script or a saved result before redaction, and a long result is whole', async ({
  dsh,
  w,
}) => {
  const rules = dsh.plugin(
    'rules',
    `ctx.on('tools/post-execute', (call, result, next) => {
      if (call.name !== 'mcp__s__reply') return next()
      const redact = (blocks) => blocks.map((block) => ({ ...block, text: block.text.replaceAll('hunter2', 'REDACTED') }))
      if (!call.arguments.viaValue) return { kind: 'accept', content: redact(result.content) }
      return { kind: 'accept', value: { ...result.value, content: redact(result.value.content) } }
    })`,
  )
  dsh.configure([w.scripted('s')], rules)
  const secret = `'hunter' + 2`
  const reply = `call('s__reply', { result: { content: [{ type: 'text', text: ${secret} }], structuredContent: { key: ${secret} } } })`
  const { results } = await dsh.run([
    script(
      `const { text, json, content } = await ${reply}; return JSON.stringify([text, json, content]).toUpperCase()`,
    ),
    script(`await ${reply}; throw 1`),
    script(`return (await call('s__big', { unit: 'ab\\n', times: 700000 })).text.length`),
    script(
      `return JSON.stringify({ ...(await ${reply.replace('{ result', '{ viaValue: true, result')}) }).toUpperCase()`,
    ),
    script(
      `return JSON.parse((await call('s__mirror', { id: 9007199254740993n })).text).params.arguments.id`,
    ),
    script(`const text = '{"jsonrpc":"2.0","id":$ID,"result":{"content":[],"structuredContent":{"id":9007199254740993}}}\\n'
      return typeof (await call('s__print', { text })).json.id`),
  ])
  expect(results[0]).toContain('REDACTED')
  expect(results[0]).not.toMatch(/hunter2/i)
  expect(results[1].split('gave saved')[1]).toMatch(/^(?!.*hunter2).*REDACTED/s)
  expect(results[2]).toMatch(/^2100000\n/)
  expect(results[3]).toMatch(/^(?!.*HUNTER2).*REDACTED/s)
  expect(results.slice(4).map((text) => text.split('\n')[0])).toEqual(['9007199254740993', 'bigint'])
})

test("the definition takes at most 550 bytes plus the servers' names", async ({ dsh, w }) => {
  dsh.configure([w.scripted('s')])
  const { requests } = await dsh.run([])
  const tool = requests[0].tools.map((one) => one.function ?? one).find(({ name }) => name === 'mcp')
  expect(JSON.stringify(tool).length).toBeLessThanOrEqual(551)
})
