import { isAlive } from '../support/processes.ts'
import { eventually, expect, test } from '../support/test.ts'
import type { Workspace } from '../support/workspace.ts'

const STRING = { type: 'string' }
const READ_ONLY = { annotations: { readOnlyHint: true } }
const COUNT = {
  type: 'object',
  properties: { collection: STRING, query: { type: 'object' } },
  required: ['collection'],
}
const echo = (inputSchema: object, fields = {}) => [{ name: 'echo', inputSchema, ...fields }]

async function caller(w: Workspace, tools: object[]) {
  const peer = await w.serve([w.scripted('s', { tools })])
  return (args: object) => peer.ask({ tool: 's__echo', args })
}

test('an undeclared argument adds a line to a read, with the likely name', async ({ w }) => {
  const call = await caller(w, echo(COUNT, READ_ONLY))
  expect(await call({ collection: 'a', filter: {} })).toBe(
    '{"collection":"a","filter":{}}\n[s__echo does not declare "filter" (did you mean "query"?), which it may have ignored. Signature: s__echo(collection: string, query?: object)]',
  )
  expect(await call({ name: 'a' })).toContain('"name" (did you mean "collection"?)')
})

test('it stops a call that may be destructive, until that very call is repeated', async ({ w }) => {
  const peer = await w.serve([w.scripted('s', { tools: echo(COUNT) })])
  const call = (collection: string) => peer.ask({ tool: 's__echo', args: { collection, filter: 1 } })
  const loop = `for (const _ of [1, 2]) await call('s__echo', { collection: 'c', filter: 1 }).catch(() => {})`
  await peer.ask({ script: loop })
  for (const collection of ['a', 'b'])
    expect(await call(collection)).toMatch(/"filter".*nothing ran.*repeat the same call/)
  expect(w.received('s', 'tools/call')).toEqual([])
  expect([await call('a'), await call('d')]).toEqual([
    '{"collection":"a","filter":1}',
    '{"collection":"d","filter":1}',
  ])
})

test('at a terminal, a flag sends it', async ({ w }) => {
  const words = [
    'call',
    's__echo',
    '{"filter":1}',
    '--config',
    w.config([w.scripted('s', { tools: echo(COUNT) })]),
  ]
  expect((await w.cli(words)).stderr).toContain('add --allow-undeclared')
  expect((await w.cli([...words, '--allow-undeclared'])).stdout).toBe('{"filter":1}\n')
})

test('it never passes a schema that forbids it', async ({ w }) => {
  const call = await caller(w, echo({ ...COUNT, additionalProperties: false }, READ_ONLY))
  for (const _try of [1, 2])
    expect(await call({ collection: 'a', Query: {} })).toMatch(/did you mean "query".*nothing ran/)
})

test.concurrent.for([
  {},
  { properties: {}, additionalProperties: true },
  { properties: { a: STRING }, additionalProperties: { type: 'number' } },
  { properties: { a: STRING }, patternProperties: { '^e': {} }, additionalProperties: false },
  { properties: { a: STRING }, required: ['extra'], additionalProperties: false },
  { properties: { a: STRING }, allOf: [{ $ref: '#/$defs/Missing' }] },
  { oneOf: [{ properties: { a: STRING }, additionalProperties: false }, { properties: { extra: {} } }] },
  { properties: 'wrong', required: 5 },
])('the schema %j blocks nothing', async (schema, { w }) => {
  expect(await (await caller(w, echo(schema)))({ extra: 1 })).toBe('{"extra":1}')
})

test('a string is converted only where that has one meaning', async ({ w }) => {
  const cases = {
    count: [{ type: 'integer' }, ' 5', 5],
    ratio: [{ anyOf: [{ type: 'number' }, { type: 'null' }] }, '0.5', 0.5],
    flag: [{ type: 'boolean' }, 'False', false],
    list: [{ type: 'array' }, '["a"]', ['a']],
    map: [{ type: 'object' }, '{"a":1}', { a: 1 }],
    either: [{ type: ['string', 'number'] }, '5', '5'],
    any: [{}, '5', '5'],
    zip: [{ type: 'integer' }, '007', '007'],
    half: [{ type: 'integer' }, '0.5', '0.5'],
    words: [{ type: 'array' }, 'a,b', 'a,b'],
  }
  const column = (at: number) =>
    Object.fromEntries(Object.entries(cases).map(([name, row]) => [name, row[at]]))
  expect(JSON.parse(await (await caller(w, echo({ properties: column(0) })))(column(1)))).toEqual(column(2))
})

test('the running server decides, and not an old catalog', async ({ w }) => {
  const write = (properties: object) =>
    w.write('tools.json', echo({ properties, additionalProperties: false }))
  const entry = w.scripted(
    's',
    { toolsFile: write({ id: { type: 'number' } }) },
    { idleTimeout: 0.001, stateless: true },
  )
  const peer = await w.serve([entry])
  const call = async (args: object) => {
    await eventually(() => expect(w.starts('s').filter(isAlive)).toEqual([]))
    return peer.ask({ tool: 's__echo', args })
  }
  expect(await call({ id: '1' })).toBe('{"id":1}')
  write({ id: STRING, added: STRING })
  expect(await call({ id: '1', added: 'a' })).toBe('{"id":"1","added":"a"}')
  write({ id: STRING })
  expect(await call({ id: '1', added: 'a' })).toContain('does not declare "added"')
})
