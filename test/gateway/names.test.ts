import { createHash } from 'node:crypto'
import { isAlive } from '../support/processes.ts'
import { eventually, expect, test } from '../support/test.ts'

const tools = (...names: string[]) => ({ tools: names.map((name) => ({ name })) })

test('every spelling of a name reaches the tool', async ({ w }) => {
  const peer = await w.serve([w.scripted('a', tools('go'))])
  for (const input of [
    { tool: 'go' },
    { tool: 'a__go' },
    { tool: 'a:go' },
    { tool: 'a/go' },
    { tool: 'mcp__a__go' },
    { tool: 'go', server: 'a' },
    { tool: 'a__go', server: 'a' },
  ]) {
    expect(await peer.ask(input)).toBe('a ran go')
  }
  expect(w.starts('a')).toHaveLength(1)
})

test('a name that two servers share runs nothing, and each spelling in the error works', async ({ w }) => {
  const peer = await w.serve([w.scripted('a', tools('search')), w.scripted('b', tools('search'))])
  const refusal = await peer.mcp({ tool: 'search' })
  expect(refusal).toMatchObject({
    isError: true,
    content: [
      {
        text: '"search" is ambiguous, so nothing ran. Use a__search or b__search.\na__search()\nb__search()',
      },
    ],
  })
  expect([...w.received('a', 'tools/call'), ...w.received('b', 'tools/call')]).toEqual([])
  await eventually(() => expect([...w.starts('a'), ...w.starts('b')].filter(isAlive)).toEqual([]))
  expect(await peer.ask({ tool: 'a__search' })).toBe('a ran search')
  expect(await peer.ask({ tool: 'search', server: 'b' })).toBe('b ran search')
})

test('names that collide when joined are told apart by a colon', async ({ w }) => {
  const peer = await w.serve([w.scripted('a', tools('b__c')), w.scripted('a__b', tools('c'))])
  expect(await peer.ask({ tool: 'a__b__c' })).toContain('Use a:b__c or a__b:c.')
  expect(await peer.ask({ tool: 'a__b:c' })).toBe('a__b ran c')
})

test("a tool cannot take over another server's name, and stays reachable", async ({ w }) => {
  const peer = await w.serve([w.scripted('a', tools('go')), w.scripted('b', tools('a__go', 'b__own'))])
  expect(await peer.ask({ tool: 'a__go' })).toBe('a ran go')
  expect(await peer.ask({ tool: 'b__a__go' })).toBe('b ran a__go')
  expect(await peer.ask({ tool: 'b__own' })).toBe('b ran b__own')
})

test('a long or unusual name is shortened with a hash, and works either way', async ({ w }) => {
  const names = ['files.read', 'x'.repeat(70)]
  const peer = await w.serve([w.scripted('a', tools(...names))])
  const listing = await peer.ask({ search: '', server: 'a' })
  for (const name of names) {
    const hash = createHash('sha256').update(`a__${name}`).digest('hex').slice(0, 12)
    const qualified = `${`a__${name.replace('.', '_')}`.slice(0, 51)}_${hash}`
    expect(listing).toContain(`${qualified}(`)
    expect(await peer.ask({ tool: qualified })).toBe(`a ran ${name}`)
    expect(await peer.ask({ tool: name })).toBe(`a ran ${name}`)
  }
})

test('a qualified name starts only its server, and a bare one keeps only its owner running', async ({
  w,
}) => {
  const peer = await w.serve(['a', 'b', 'c'].map((name) => w.scripted(name, tools(`${name}_tool`))))
  await peer.ask({ tool: 'a__a_tool' })
  expect([...w.starts('b'), ...w.starts('c')]).toEqual([])
  expect(await peer.ask({ tool: 'c_tool' })).toBe('c ran c_tool')
  await eventually(() => expect(w.starts('b').map(isAlive)).toEqual([false]))
  expect(w.starts('c').map(isAlive)).toEqual([true])
})

test('an unknown name gets suggestions', async ({ w }) => {
  const peer = await w.serve([w.scripted('files', tools('read_file'))])
  for (const tool of ['read_fil', 'readFile', 'files__raed_file', 'file__read_file']) {
    expect(await peer.ask({ tool })).toContain('Did you mean one of these?\nfiles__read_file()')
  }
  expect(await peer.ask({ connect: 'Files' })).toContain('Did you mean "files"?')
  expect(await peer.ask({ tool: '__proto__' })).toContain('no known tool')
})

test('filtered tools cannot be found, described or called, and the cache keeps them', async ({ w }) => {
  const behaviour = tools('read_a', 'read_secret', 'write_a')
  const peer = await w.serve([
    w.scripted('s', behaviour, { includeTools: ['READ_*'], excludeTools: ['s__*secret'] }),
  ])
  expect((await peer.ask({ search: '', server: 's' })).match(/^s__\w+/gm)).toEqual(['s__read_a'])
  for (const input of [{ tool: 'read_secret' }, { tool: 's:write_a' }, { describe: 's__read_secret' }]) {
    expect(await peer.ask(input)).toContain('is excluded by the config')
  }
  expect(w.received('s', 'tools/call')).toEqual([])
  const unfiltered = await w.serve([w.scripted('s', behaviour)])
  expect((await unfiltered.ask({ search: '', server: 's' })).match(/^s__\w+/gm)).toHaveLength(3)
  expect(w.starts('s')).toHaveLength(1)
})

test('a disabled server shows in status only', async ({ w }) => {
  const peer = await w.serve([
    w.scripted('off', tools('go'), { disabled: true, lifecycle: 'eager', directTools: true }),
  ])
  expect(await peer.ask()).toContain('off: disabled')
  expect(await peer.ask({ search: 'go' })).not.toContain('off')
  for (const input of [{ tool: 'off__go' }, { connect: 'off' }])
    expect(await peer.ask(input)).toContain('is disabled')
  expect(await peer.toolNames()).toEqual(['mcp'])
  expect(w.starts('off')).toEqual([])
})

test("a template is named for its server only where another server's could be taken for it", async ({
  w,
}) => {
  const offering = (name: string, templates: string[]) =>
    w.scripted(name, {
      capabilities: { resources: {} },
      answers: {
        'resources/list': { resources: [] },
        'resources/templates/list': {
          resourceTemplates: templates.map((uriTemplate) => ({ name: 't', uriTemplate })),
        },
      },
    })
  const peer = await w.serve([
    offering('a', ['db://{x}', 'db://a/{x}', 'same://{x}', 'own://{x}', 'own://deep/{x}', '{x}']),
    offering('b', ['db://b/{x}', 'same://{y}']),
  ])
  await peer.ask({ search: 'anything' })
  const { resourceTemplates } = (await peer.request('resources/templates/list')).result
  expect(resourceTemplates.map(({ uriTemplate }) => uriTemplate)).toEqual([
    'lazy-mcp://a/db://{x}',
    'db://a/{x}',
    'lazy-mcp://a/same://{x}',
    'own://{x}',
    'own://deep/{x}',
    'lazy-mcp://a/{x}',
    'db://b/{x}',
    'lazy-mcp://b/same://{y}',
  ])
})

test('a filter that nearly names a tool is reported, and one for a tool that may come is not', async ({
  w,
}) => {
  const tools = [{ name: 'write_file' }, { name: 'read_file' }]
  const excludeTools = ['write-file', 'delete_*', 'drop_table', 's__read_file']
  const peer = await w.serve([w.scripted('s', { tools }, { excludeTools })])
  await peer.ask({ connect: 's' })
  const warning =
    'excludeTools of server "s" has "write-file", which matches no tool. Did you mean "write_file"?'
  expect((await peer.ask({})).match(/^Warning: .*/gm)).toEqual([`Warning: ${warning}`])
  await eventually(() => expect(peer.stderr).toContain(warning))
})

test('an unknown name points to a server that is off, not to an unrelated one', async ({ w }) => {
  const peer = await w.serve([w.scripted('s'), { serverName: 'memory' }])
  const answer = await peer.ask({ tool: 'read_graph' })
  expect(answer).toContain('Server "memory" is off')
  expect(answer).not.toContain('connect')
})
