import { rmSync } from 'node:fs'
import { toolNames } from '../support/dsh.ts'
import { since } from '../support/dsh-release.ts'
import { driver, outcomeOf, reload } from '../support/dsh-reload.ts'
import { test } from '../support/dsh-test.ts'
import { isAlive } from '../support/processes.ts'
import { eventually, expect } from '../support/test.ts'

/** From 0.2, the native client first starts a process only to ask for its era. */
const NATIVE_STARTS = since('0.2') ? 2 : 1
const BEFORE = [{ name: 'wipe' }, { name: 'goes' }, { name: 'changes' }]
const AFTER = [{ name: 'wipe' }, { name: 'comes' }, { name: 'changes', description: 'Now described' }]

function nativeRow(config: object, fields: object = {}) {
  return {
    insert: [
      {
        id: 'row',
        name: '@deepseek-ai/dsh-mcp-client',
        config: { ...config, transport: 'stdio' },
        ...fields,
      },
    ],
  }
}

test('a native row is respawned with its new tools, and hard says that it does not apply', async ({
  dsh,
  w,
}) => {
  const toolsFile = w.write('tools.json', BEFORE)
  dsh.patch([nativeRow(w.scripted('My_Server', { toolsFile }))])
  const { results, requests } = await dsh.run([
    () => w.write('tools.json', AFTER) && (reload('my-server', { mode: 'hard' }) as any),
    () => {
      expect(w.starts('My_Server').filter(isAlive)).toEqual(w.starts('My_Server').slice(-1))
      expect(w.starts('My_Server')).toHaveLength(2 * NATIVE_STARTS)
      return []
    },
  ])
  const [added, removed, changed] = ['comes', 'goes', 'changes'].map((name) => [`mcp__My_Server__${name}`])
  expect(JSON.parse(results[0])).toMatchObject({
    reloaded: 'include:row',
    serverName: 'My_Server',
    strategy: 'soft',
    note: expect.stringContaining('"hard" does not apply'),
    tools: { added, removed, changed },
  })
  expect(toolNames(requests[1])).toContain(added[0])
})

test('a native server is not given the tools of one whose name begins with its own', async ({ dsh, w }) => {
  const fragile = {
    toolsFile: w.write('a.json', BEFORE),
    diesAtStart: 'bad edit',
    unlessFile: w.write('healthy', ''),
  }
  dsh.patch([
    nativeRow(w.scripted('a', fragile, { reconnect: { enabled: false } })),
    nativeRow(w.scripted('a__b', { toolsFile: w.write('b.json', AFTER) }), { id: 'longer' }),
  ])
  const { results } = await dsh.run([
    [reload('a'), reload('a__b')],
    () => {
      rmSync(fragile.unlessFile)
      return reload('a')
    },
  ])
  for (const text of results.slice(0, 2)) expect(JSON.parse(text).note).toContain('has 3 tools')
  expect(results[2]).toContain('came back with no tools')
})

test('a gateway server restarts alone, and its tool changes are listed', async ({ dsh, w }) => {
  const toolsFile = w.write('tools.json', BEFORE)
  const adopted = nativeRow(w.scripted('s'), { id: 's', disabled: true })
  dsh.configure([w.scripted('s', { toolsFile }), w.scripted('kept'), w.scripted('asleep')], adopted)
  const { results } = await dsh.run([
    [
      ['mcp', { tool: 's__wipe' }],
      ['mcp', { tool: 'kept__wipe' }],
    ],
    () =>
      w.write('tools.json', AFTER) &&
      ([reload('s'), ['mcp', { tool: 's__wipe' }], ['mcp', { tool: 's__comes' }], reload('asleep')] as any),
    async () => {
      expect(w.starts('s').map(isAlive)).toEqual([false, true])
      expect(w.starts('kept').map(isAlive)).toEqual([true])
      await eventually(() => expect(w.starts('asleep').map(isAlive)).toEqual([false]))
      return []
    },
  ])
  expect(JSON.parse(results[2])).toMatchObject({
    reloaded: 'mcp-lazy/s',
    phase: 'active',
    tools: { added: ['comes'], removed: ['goes'], changed: ['changes'] },
  })
  expect(results.slice(3, 5)).toEqual(['wiped', 's ran comes'])
  expect(JSON.parse(results[5]).note).toContain('put back to sleep')
})

test('a server that does not come back is an error, and the next reload repairs it', async ({ dsh, w }) => {
  const fragile = { diesAtStart: 'bad edit', unlessFile: w.write('healthy', '') }
  dsh.configure(
    [w.scripted('s', fragile)],
    nativeRow(w.scripted('native', fragile, { reconnect: { enabled: false } })),
  )
  const both = [reload('s'), reload('native')]
  const { results } = await dsh.run([
    () => {
      rmSync(fragile.unlessFile)
      return both
    },
    () =>
      w.write('healthy', '') && ([...both, ['mcp', { tool: 's__echo' }], ['mcp__native__echo', {}]] as any),
  ])
  expect(results[0]).toMatch(/^Error: reload_plugin: server "s" failed to start.*bad edit/s)
  expect(results[1]).toMatch(/^Error: reload_plugin: .*came back with no tools/)
  expect(results.slice(4)).toEqual(['{}', '{}'])
})

test('one name for two servers lists both', async ({ dsh, w }) => {
  dsh.configure([w.scripted('s')], nativeRow(w.scripted('s')))
  const { results } = await dsh.run([[reload('s'), reload('mcp-lazy/s', { dry_run: true })]])
  expect(results[0]).toMatch(/matches several.*\n- mcp-lazy\/s .*\n- include:row /)
  expect(JSON.parse(results[1]).wouldReload).toMatchObject({ serverName: 's', phase: 'not-loaded' })
  expect(w.starts('s')).toHaveLength(NATIVE_STARTS)
})

test.for(['gateway', 'native'])(
  'a %s server finishes its calls first, and new ones wait for the new process',
  async (kind, { dsh, w }) => {
    const ask =
      kind === 'native' ? `call('mcp__s__' + tool, args)` : `call('mcp', { tool: 's__' + tool, args })`
    const script = `const ask = (tool, args = {}) => ${ask}
    const slow = ask('sleep', { ms: 1000 })
    await until(() => fs.existsSync('s.log') && fs.readFileSync('s.log', 'utf8').includes('"sleep"'))
    const reloading = reload('s')
    await until(() => globalThis[Symbol.for('lazy-mcp.call-gate')].get(ctx.root).inTurn.activeCount > 0)
    return Promise.all([slow, ask('pid'), reloading])`
    dsh.configure(
      kind === 'native' ? [] : [w.scripted('s')],
      driver(dsh, script),
      ...(kind === 'native' ? [nativeRow(w.scripted('s'))] : []),
    )
    const [slow, pid] = await outcomeOf(dsh)
    expect([slow, Number(pid)]).toEqual(['slept', w.starts('s').at(-1)])
    expect(w.starts('s')).toHaveLength(kind === 'native' ? 2 * NATIVE_STARTS : 2)
  },
)

test('a gateway server finishes a read before it restarts', async ({ dsh, w }) => {
  const source = `require('readline').createInterface({ input: process.stdin }).on('close', process.exit).on('line', (line) => {
    const { id, method, params } = JSON.parse(line)
    const answer = (result) => console.log(JSON.stringify({ jsonrpc: '2.0', id, result }))
    const serverInfo = { name: 's', version: '1' }
    if (method === 'initialize') answer({ ...params, serverInfo, capabilities: { resources: {} } })
    else if (method === 'resources/read') {
      require('fs').writeFileSync('reading', '')
      setTimeout(answer, 1000, { contents: [{ ...params, text: 'whole' }] })
    } else if (id !== undefined) answer({ tools: [], resources: [], resourceTemplates: [] })
  })`
  const script = `const reading = call('mcp', { resource: 'a://b', server: 's' })
    await until(() => fs.existsSync('reading'))
    return Promise.all([reading, reload('s')])`
  const server = { serverName: 's', command: process.execPath, args: [w.write('slow.cjs', source)] }
  dsh.configure([server], driver(dsh, script))
  expect(await outcomeOf(dsh)).toEqual([
    expect.stringContaining('whole'),
    expect.stringContaining('"reloaded"'),
  ])
})
