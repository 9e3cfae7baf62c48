import { readFileSync, statSync } from 'node:fs'
import type { ToolCall } from '../support/dsh.ts'
import { test } from '../support/dsh-test.ts'
import { realEntry } from '../support/paths.ts'
import { expect } from '../support/test.ts'

const image: ToolCall = ['mcp', { tool: 'everything__get-tiny-image' }]
const reply = (result: object): ToolCall => ['mcp', { tool: 's__reply', args: { result } }]
const text = (words: string) => [{ type: 'text', text: words }]
const VISION = {
  id: 'llm-deepseek',
  config: { models: [{ id: 'deepseek-v4-flash', inputModalities: ['text', 'image'] }] },
}

test('an image reaches a model that takes images', async ({ dsh }) => {
  dsh.configure([realEntry('everything')], VISION)
  const { code, requests } = await dsh.run([image])
  expect(code).toBe(0)
  expect(JSON.stringify(requests[1].messages.at(-1))).toContain('data:image/png;base64,iVBOR')
})

test('an image becomes a private file and a note for a model that does not', async ({ dsh }) => {
  dsh.configure([realEntry('everything')])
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
  const { results } = await dsh.run([['run_code', { code, description: 'Use servers' }]], {
    DSH_TOOLS_MODE: 'code',
  })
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
