import { readdirSync, utimesSync } from 'node:fs'
import { join } from 'node:path'
import { realEntry } from '../support/paths.ts'
import { isAlive } from '../support/processes.ts'
import { eventually, expect, test } from '../support/test.ts'

const hitsIn = (answer: string) => answer.match(/^[\w-]+__[\w-]+/gm) ?? []
const many = (count: number) =>
  Array.from({ length: count }, (_, n) => ({ name: `widget_${n}`, description: 'Polish a widget.' }))

test('the first search lists the servers and stops them, and later launches start nothing', async ({ w }) => {
  const servers = [
    w.scripted('a', { instructions: 'Be kind.' }),
    w.scripted('b', { tools: [{ name: 'paint_fence' }] }),
  ]
  const first = await w.serve(servers)
  const definition = JSON.stringify((await first.request('tools/list')).result)
  await first.ask()
  expect(w.starts('a')).toEqual([])
  expect(hitsIn(await first.ask({ search: 'paint' }))).toEqual(['b__paint_fence'])
  await eventually(() => expect([...w.starts('a'), ...w.starts('b')].map(isAlive)).toEqual([false, false]))

  const second = await w.serve(servers)
  expect(hitsIn(await second.ask({ search: 'paint' }))).toEqual(['b__paint_fence'])
  expect(await second.ask({ describe: 'paint_fence' })).toContain('b__paint_fence')
  expect(await second.ask({ instructions: 'a' })).toBe('Be kind.')
  expect(await second.ask()).toMatch(/b: asleep \(lazy\), 1 tool, listed .* ago/)
  expect([...w.starts('a'), ...w.starts('b')]).toHaveLength(2)
  expect(JSON.stringify((await second.request('tools/list')).result)).toBe(definition)
})

test("with every parameter named, the definition takes at most 820 bytes plus the servers' names", async ({
  w,
}) => {
  const [{ name, description, inputSchema }] = (
    await (await w.serve([w.scripted('s')])).request('tools/list')
  ).result.tools
  expect(JSON.stringify({ name, description, parameters: inputSchema }).length).toBeLessThanOrEqual(821)
})

test('real servers are ranked, and a hit can be called from its line', async ({ w }) => {
  const peer = await w.serve([
    realEntry('everything'),
    realEntry('filesystem', w.folder),
    realEntry('memory'),
  ])
  const answer = await peer.ask({ search: 'move or rename a file' })
  expect(answer).toMatch(/^filesystem__move_file\(source.*destination/)
  expect(await peer.ask({ search: 'move or rename a file', includeSchemas: false })).not.toContain('(source')
  expect(
    hitsIn(await peer.ask({ search: 'search', server: 'memory' })).every((name) =>
      name.startsWith('memory__'),
    ),
  ).toBe(true)
})

test('a search with a server starts no other', async ({ w }) => {
  await (await w.serve([w.scripted('a'), w.scripted('b')])).ask({ search: 'echo', server: 'a' })
  expect(w.starts('b')).toEqual([])
})

test('every page of a list is read, and hits are paged', async ({ w }) => {
  const peer = await w.serve([w.scripted('s', { tools: many(45), pageSize: 7 })])
  const first = await peer.ask({ search: 'widget', limit: 99 })
  expect(first).toContain('(5 more: repeat with "offset":40)')
  expect(new Set([...hitsIn(first), ...hitsIn(await peer.ask({ search: 'widget', offset: 40 }))]).size).toBe(
    45,
  )
  expect(hitsIn(await peer.ask({ search: 'widget', limit: 0 }))).toHaveLength(1)
})

test('searchKeywords add up, and Chinese is found inside a sentence', async ({ w }) => {
  const tools = [{ name: 'zz_one' }, { name: 'other', description: '查询指定城市的天气预报' }]
  const peer = await w.serve([
    w.scripted('s', { tools }, { searchKeywords: { 'zz_*': ['quokka'], s__zz_one: ['numbat'] } }),
  ])
  for (const search of ['quokka', 'numbat']) expect(hitsIn(await peer.ask({ search }))).toEqual(['s__zz_one'])
  expect(hitsIn(await peer.ask({ search: '明天天气怎么样' }))[0]).toBe('s__other')
})

test('a regular expression cannot block the host', async ({ w }) => {
  const peer = await w.serve([
    w.scripted('s', { tools: [{ name: 'get_x', description: `${'a'.repeat(200)}!` }] }),
  ])
  expect(hitsIn(await peer.ask({ search: '^GET_', regex: true }))).toEqual(['s__get_x'])
  expect(hitsIn(await peer.ask({ search: '^(a|aa)+$', regex: true }))).toEqual([])
  expect((await peer.mcp({ search: '(', regex: true })).isError).toBe(true)
})

test('an old catalog is still used, and is named when nothing matches', async ({ w }) => {
  const first = await w.serve([w.scripted('s')])
  await first.ask({ search: 'echo' })
  await first.close()
  const monthAgo = new Date(Date.now() - 30 * 86_400_000)
  for (const name of readdirSync(w.cache)) utimesSync(join(w.cache, name), monthAgo, monthAgo)
  const peer = await w.serve([w.scripted('s')])
  expect(hitsIn(await peer.ask({ search: 'echo' }))[0]).toBe('s__echo')
  expect(await peer.ask({ search: 'qqzzxx' })).toMatch(
    /^- s \(\d+ tools\).*30 d old; mcp\(\{"connect":"s"\}\)/m,
  )
  expect(w.starts('s')).toHaveLength(1)
})

test('a slow starter is named after a bounded wait, and found once it is ready', async ({ w }) => {
  const slow = (name) => w.scripted(name, { waitsForFile: w.path('go'), tools: [{ name: `${name}_paint` }] })
  const peer = await w.serve([...['b', 'c', 'd', 'e'].map(slow), w.scripted('a')])
  const answer = await peer.ask({ search: 'echo' })
  expect(hitsIn(answer)[0]).toBe('a__echo')
  expect(answer).toContain('Server "b" is still starting, so its tools are not known yet')
  w.write('go', '')
  expect(hitsIn(await peer.ask({ search: 'b_paint' }))[0]).toBe('b__b_paint')
  expect(await peer.ask({ tool: 'b__b_paint' })).toBe('b ran b_paint')
})

test('a failed server is named with its cause, and a bare name still works', async ({ w }) => {
  const peer = await w.serve([w.scripted('bad', { diesAtStart: 'good__fake(): no key' }), w.scripted('good')])
  const answer = await peer.ask({ search: 'echo' })
  expect(answer).toMatch(/^\(Server "bad" failed.*code 1.*no key/m)
  expect(hitsIn(answer)).not.toContain('good__fake')
  expect(await peer.ask({ tool: 'echo' })).toBe('{}')
})

test('tools with bad schemas can be found, described and called', async ({ w }) => {
  const tools = [
    { name: 'dangling_gadget', outputSchema: { $ref: '#/$defs/Missing' } },
    { name: 'looping_gadget', inputSchema: { type: 'object', properties: { next: { $ref: '#' } } } },
    { name: 'untyped_gadget', inputSchema: { properties: { a: 5 } }, description: 7, annotations: [] },
    { name: 'schemaless_gadget', inputSchema: null },
  ]
  const peer = await w.serve([w.scripted('s', { tools: [...tools, null, { name: 5 }, tools[0]] })])
  expect(hitsIn(await peer.ask({ search: 'gadget' }))).toHaveLength(4)
  for (const { name } of tools) {
    expect(await peer.ask({ describe: name })).toContain(`s__${name}`)
    expect(await peer.ask({ tool: name })).toBe(`s ran ${name}`)
  }
})

test('a search answer passes through the output guard', async ({ w }) => {
  const peer = await w.serve({ outputGuard: { maxLines: 2 }, servers: [w.scripted('s', { tools: many(9) })] })
  const answer = await peer.ask({ search: 'widget' })
  expect(hitsIn(answer)).toHaveLength(2)
  expect(answer).toContain('[Cut: ')
})

test('connect lists a running server again, and an announced change is picked up', async ({ w }) => {
  const toolsFile = w.write('tools.json', [{ name: 'first' }])
  const peer = await w.serve([w.scripted('quiet', { toolsFile }), w.scripted('loud')])
  expect(await peer.ask({ connect: 'quiet' })).toContain('with 1 tool.')
  w.write('tools.json', [{ name: 'first' }, { name: 'second' }])
  expect(await peer.ask({ connect: 'quiet' })).toContain('with 2 tools.')
  expect(w.starts('quiet')).toHaveLength(1)
  await peer.ask({ tool: 'loud__grow', args: { name: 'sprout' } })
  expect(await peer.ask({ tool: 'loud__sprout' })).toBe('loud ran sprout')
})

test('a tool that has gone since the catalog was stored is not called', async ({ w }) => {
  const servers = [w.scripted('s', { toolsFile: w.write('tools.json', [{ name: 'old' }]) })]
  await (await w.serve(servers)).ask({ search: 'old' })
  w.write('tools.json', [{ name: 'new' }])
  expect(await (await w.serve(servers)).ask({ tool: 's__old' })).toContain('no longer has this tool')
  expect(w.received('s', 'tools/call')).toEqual([])
})

test("directTools 'search' promotes the page shown, and the client is told", async ({ w }) => {
  const peer = await w.serve({
    directTools: 'search',
    servers: [
      w.scripted('s', { tools: many(9) }),
      w.scripted('t', { tools: many(1) }, { directTools: false }),
    ],
  })
  const answer = await peer.ask({ search: 'widget', server: 's', limit: 2 })
  await peer.ask({ search: 'widget', server: 't' })
  expect(await peer.toolNames()).toEqual(['mcp', ...hitsIn(answer).sort()])
  expect(answer).toContain(`Now also tools of your own: ${hitsIn(answer).sort().join(', ')}`)
  expect(peer.notifications('notifications/tools/list_changed')).toHaveLength(1)
  expect((await peer.call(hitsIn(answer)[0])).content[0].text).toMatch(/^s ran widget_/)
})

test('freezeDirectTools promotes nothing new, and still drops what is withdrawn', async ({ w }) => {
  const toolsFile = w.write('tools.json', [{ name: 'stays' }, { name: 'goes' }])
  const servers = [w.scripted('s', { toolsFile }, { directTools: true })]
  const first = await w.serve(servers)
  await first.ask({ connect: 's' })
  expect(await first.toolNames()).toEqual(['mcp', 's__stays', 's__goes'])
  const frozen = await w.serve({ freezeDirectTools: true, servers })
  w.write('tools.json', [{ name: 'stays' }, { name: 'comes' }])
  await frozen.ask({ connect: 's' })
  expect(await frozen.toolNames()).toEqual(['mcp', 's__stays'])
})

test('tools that a call withdraws are back for the next process', async ({ w }) => {
  const toolsFile = w.write('tools.json', [{ name: 'grow' }, { name: 'first' }])
  const servers = [w.scripted('s', { toolsFile })]
  const peer = await w.serve(servers)
  await peer.ask({ connect: 's' })
  w.write('tools.json', [{ name: 'grow' }])
  await peer.ask({ tool: 's__grow', args: { name: 'ignored' } })
  await eventually(async () => expect(await peer.ask({ describe: 's__first' })).toContain('no known tool'))
  w.write('tools.json', [{ name: 'grow' }, { name: 'first' }])
  expect(await (await w.serve(servers)).ask({ tool: 's__first' })).toBe('s ran first')
})
