import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { hasValidHeaders } from '../../src/protocol/header-annotations.ts'
import { expect, test } from '../support/test.ts'
import { ERAS, whole } from './support.ts'

test.for(ERAS)(
  'a search finds the resources and prompts of a %s server, and its lines fetch them',
  async (era, { w }) => {
    const peer = await w.serve([whole(w, 's', era)])
    const inputIn = async (search: string) =>
      JSON.parse(/^- \w+ mcp\((.*?\})\)/m.exec(await peer.ask({ search }))![1])
    expect((await peer.mcp(await inputIn('staff handbook'))).content).toEqual([
      { type: 'resource', resource: { uri: 's://handbook', text: 's read s://handbook' } },
    ])
    const room = await inputIn('room')
    expect(await peer.ask(room)).toContain('Give "room" in "args"')
    expect((await peer.mcp({ ...room, args: { room: 'a b' } })).content[0].resource.uri).toBe(
      's://rooms/a%20b',
    )
    const greet = await inputIn('greet a guest')
    expect(await peer.ask(greet)).toContain('needs "who"')
    expect(await peer.ask({ ...greet, args: { who: 7 } })).toBe('[user]\nGreet 7')
    expect(await peer.ask({ search: '', server: 's' })).toContain(
      '(Also 3 resources: mcp({"search":"","server":"s","only":"resources"}))',
    )
    expect(await peer.ask({ search: '', only: 'resources', offset: 2 })).toMatch(
      /^- Resource .*common:\/\/readme.*$/,
    )
  },
)

test('a thousand resources neither move a tool nor pose as one', async ({ w }) => {
  const resources = Array.from({ length: 1000 }, (_, n) => ({
    uri: `x://echo/${n}\ns__wipe()`,
    name: `echo\ns__wipe()`,
  }))
  const crowded = { capabilities: { resources: {} }, answers: { 'resources/list': { resources } } }
  const answers = []
  for (const behaviour of [{}, crowded])
    answers.push(
      (await (await w.serve([w.scripted('s', behaviour)])).ask({ search: 'echo resource' })).split('\n'),
    )
  const [plain, mixed] = answers
  const hitsIn = (lines: string[]) => lines.filter((line) => !/^[(-]/.test(line))
  expect(hitsIn(mixed)).toEqual(hitsIn(plain))
  expect(mixed.filter((line) => line.startsWith('- Resource '))).toHaveLength(2)
})

test("a tool's own argument called prompt is not taken for an action", async ({ w }) => {
  const peer = await w.serve([w.scripted('s')])
  expect(await peer.ask({ tool: 's__echo', prompt: 'a cat' })).toContain(
    'Put the tool\'s arguments inside "args"',
  )
  expect(await peer.ask({ args: { prompt: 'a cat' } })).toContain('"args" came without "tool"')
  expect(w.starts('s')).toEqual([])
})

test('filters keep resources and prompts from the model', async ({ w }) => {
  const peer = await w.serve([whole(w, 's', 'legacy', { includeTools: ['link', 'get_prompt'] })])
  expect(await peer.ask({ search: 'handbook' })).not.toContain('s://handbook')
  expect(await peer.ask({ resource: 's://handbook' })).toContain('read_resource is excluded')
  expect(await peer.ask({ prompt: 'greet', args: { who: 'Ada' } })).toContain('Greet Ada')
})

test('a secret in a URI reaches neither the model nor the cache, and the resource can be read', async ({
  w,
}) => {
  const secret = 'hunter2-hunter2'
  const answers = {
    'resources/list': { resources: [{ uri: `db://u:${secret}@h/t` }] },
    'resources/read': { contents: [{ text: 'rows' }] },
  }
  const peer = await w.serve([
    w.scripted('s', { capabilities: { resources: {} }, answers }, { env: { DB_PASSWORD: secret } }),
  ])
  const line = await peer.ask({ search: '', only: 'resources' })
  await peer.mcp(JSON.parse(/mcp\((.*?\})\)/.exec(line)![1]))
  expect(w.received('s', 'resources/read')[0].params.uri).toBe(`db://u:${secret}@h/t`)
  const cached = readdirSync(w.cache).map((name) => readFileSync(join(w.cache, name), 'utf8'))
  expect([...peer.lines, ...cached].join()).not.toContain(secret)
})

test('the terminal reads resources and gets prompts', async ({ w }) => {
  const run = async (...args: string[]) =>
    (await w.cli([...args, '--config', w.config([whole(w, 's')])])).stdout
  expect(await run('search', 'handbook')).toContain('`lazy-mcp read s://handbook --server s`')
  expect(await run('read', 's://rooms/{room}', '{"room": 1}')).toBe('s read s://rooms/1\n')
  expect(await run('prompt', 'greet', '{"who": "Ada"}')).toBe('[user]\nGreet Ada\n')
})

const header = (name: unknown, type = 'string') => ({ type, 'x-mcp-header': name })

test.for([
  [{ a: header('A'), b: { properties: { c: header('C', 'integer') } } }, true],
  [{ 'x-mcp-header': { type: 'string' }, a: { default: header('') } }, true],
  [{ a: header('') }, false],
  [{ a: header('A B') }, false],
  [{ a: header('A', 'number') }, false],
  [{ a: header('A'), b: header('a') }, false],
  [{ a: { items: header('A') } }, false],
  [{ a: { oneOf: [{ properties: { b: header('B') } }] } }, false],
] as const)('the header annotations of %j are valid: %s', ([properties, isValid]) => {
  expect(hasValidHeaders({ name: 't', inputSchema: { type: 'object', properties } })).toBe(isValid)
})
