import { readFileSync, statSync } from 'node:fs'
import { CODE_MODE, type ToolCall } from '../support/dsh.ts'
import { since } from '../support/dsh-release.ts'
import { test } from '../support/dsh-test.ts'
import { realEntry } from '../support/paths.ts'
import { expect } from '../support/test.ts'

const image: ToolCall = ['mcp', { tool: 'everything__get-tiny-image' }]
const reply = (result: object): ToolCall => ['mcp', { tool: 's__reply', args: { result } }]
const text = (words: string) => [{ type: 'text', text: words }]
const modelFor = (...inputModalities: string[]) => ({
  id: 'llm-deepseek',
  config: { models: ['deepseek-v4-flash', 'deepseek-flash'].map((id) => ({ id, inputModalities })) },
})
const VISION = modelFor('text', 'image')
const INLINE_IMAGE = /data:image\/\w+;base64,|"type":"base64"/

test('an image reaches a model that takes images', async ({ dsh }) => {
  dsh.configure([realEntry('everything')], VISION)
  const { code, requests } = await dsh.run([image])
  expect(code).toBe(0)
  expect(JSON.stringify(requests[1].messages.at(-1))).toMatch(INLINE_IMAGE)
})

test('an image becomes a private file and a note for a model that does not', async ({ dsh }) => {
  dsh.configure([realEntry('everything')], modelFor('text'))
  const { code, results, requests } = await dsh.run([image])
  expect(code).toBe(0)
  expect(results[0]).toContain('this model takes no images')
  const path = /Saved to (\S+\.png)/.exec(results[0])![1]
  expect(readFileSync(path).subarray(1, 4).toString()).toBe('PNG')
  expect(statSync(path).mode & 0o777).toBe(0o600)
  expect(JSON.stringify(requests)).not.toContain('iVBOR')
})

test('audio, resources and a broken image are kept, in order', async ({ dsh, w }) => {
  dsh.configure([w.scripted('s')], VISION)
  const content = [
    { type: 'audio', mimeType: 'audio/wav', data: btoa('sound') },
    { type: 'resource', resource: { uri: 'note://1', text: 'a note' } },
    { type: 'image', mimeType: 'image/png', data: btoa('not a picture') },
  ]
  const { code, results } = await dsh.run([reply({ content })])
  expect(code).toBe(0)
  expect(results[0]).toMatch(/audio\/wav.*\n.*note:\/\/1.*\na note\n.*image\/png.*DSH refused it/)
  expect(readFileSync(/Saved to (\S+\.wav)/.exec(results[0])![1], 'utf8')).toBe('sound')
})

test('isError fails the call, and structure is printed only when the text lacks it', async ({ dsh, w }) => {
  dsh.configure([w.scripted('s')])
  const { results } = await dsh.run([
    reply({ content: text('no such row'), isError: true }),
    reply({ content: text('{ "n": 1 }'), structuredContent: { n: 1 } }),
    reply({ content: text('hello'), structuredContent: { content: 'hello' } }),
    reply({ content: text('found one'), structuredContent: { results: [1] } }),
  ])
  expect(results).toEqual(['Error: no such row', '{ "n": 1 }', 'hello', 'found one\n{"results":[1]}'])
})

test('a 64-bit integer keeps its digits both ways', async ({ dsh, w }) => {
  dsh.configure([w.scripted('s')])
  const { results } = await dsh.run([
    ['mcp', '{"tool":"s__mirror","args":{"id":9007199254740993}}'],
    ['mcp', { tool: 's__mirror', args: '{"id":9007199254740993}' }],
  ])
  for (const result of results) expect(result).toContain('"arguments":{"id":9007199254740993}')
  expect(results).toHaveLength(2)
})

test("long text is cut by us, under DSH's own cut, and can be read on", async ({ dsh, w }) => {
  dsh.configure([w.scripted('s')])
  const { results } = await dsh.run([
    ['mcp', { tool: 's__big', args: { unit: 'é', times: 30_000 } }],
    ([first]) => ['mcp', /mcp\((.*?)\)/.exec(first)![1]],
  ])
  expect(results[0]).not.toContain('Full formatted result')
  expect(results[0].split('\n')[0] + results[1]).toBe('é'.repeat(30_000))
})

test('Code Mode gets structured values, never cut', async ({ dsh, w }) => {
  dsh.configure([realEntry('everything'), w.scripted('s')])
  const code = `
    const found = await tools.mcp({ search: 'structured content', server: 'everything' })
    const weather = await tools.mcp({ tool: found.structuredContent.hits[0].name, args: { location: 'Chicago' } })
    const big = await tools.mcp({ tool: 's__big', args: { unit: 'x', times: 200000 } })
    const mirror = await tools.mcp({ tool: 's__mirror', args: '{"id":9007199254740993}' })
    const rounded = await tools.mcp({ tool: 's__mirror', args: { id: 9007199254740993 } }).catch((error) => error.message)
    return [typeof weather.structuredContent.temperature, big.content[0].text.length, mirror.structuredContent.params.arguments.id, rounded]`
  const { results } = await dsh.run([['run_code', { code, description: 'Use servers' }]], CODE_MODE)
  expect(JSON.parse(results[0])).toEqual([
    'number',
    200_000,
    '9007199254740993',
    expect.stringContaining('nothing ran'),
  ])
})

test('a long result does not push the notice of a reset onto a later page', async ({ dsh, w }) => {
  dsh.configure([w.scripted('s')])
  const { results } = await dsh.run([
    ['mcp', { tool: 's__crash' }],
    ['mcp', { tool: 's__big', args: { unit: 'x', times: 60_000 } }],
  ])
  expect(results[1]).toMatch(/^x+\n\[Cut: .*\n\[Server "s" was restarted.*\]$/)
})

test("a page stays under DSH's cut when that is lowered", async ({ dsh, w }) => {
  const config = since('0.2') ? { maxInlineTokens: 2000 } : { maxInlineBytes: 8000 }
  dsh.configure([w.scripted('s')], { id: 'spill-policy', config })
  const { results } = await dsh.run([['mcp', { tool: 's__big', args: { unit: 'x', times: 20_000 } }]])
  expect(results[0]).toMatch(/^x{7000}\n\[Cut: .*\]$/)
})

test('what a program may show of a long result is guarded', async ({ dsh, w }) => {
  const watcher = dsh.plugin(
    'watcher',
    `ctx.on('tools/result', ({ name }, { content }) => {
       if (name === 'mcp') process.getBuiltinModule('fs').writeFileSync('shown', content[0].text)
     })`,
  )
  dsh.configure({ outputGuard: { maxBytes: 2000 }, servers: [w.scripted('s')] }, watcher)
  const code = `return (await tools.mcp({ tool: 's__big', args: { unit: 'x', times: 9000 } })).content[0].text.length`
  expect((await dsh.run([['run_code', { code, description: 'Count' }]], CODE_MODE)).results).toEqual(['9000'])
  expect(readFileSync(w.path('shown'), 'utf8')).toMatch(/^x{2000}\n\[Cut: /)
})

test("a program's image has its data and its attachment, unless a rule removed it", async ({ dsh }) => {
  const rule = dsh.plugin(
    'rule',
    `let calls = 0
     ctx.on('tools/post-execute', ({ name }, { content }, next) =>
       name.startsWith('mcp__') && calls++ > 0
         ? { kind: 'accept', content: content.filter(({ type }) => type === 'text') }
         : next())`,
  )
  dsh.configure([realEntry('everything')], VISION, rule)
  const code = `const images = async () => (await tools.mcp(${JSON.stringify(image[1])})).content
      .filter(({ type }) => type === 'image').map(({ data, attachment }) => [data.slice(0, 5), typeof attachment.attachmentId])
    return [await images(), await images()]`
  const { results } = await dsh.run([['run_code', { code, description: 'Get images' }]], CODE_MODE)
  expect(JSON.parse(results[0])).toEqual([[['iVBOR', 'string']], []])
})
