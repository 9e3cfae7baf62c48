import { existsSync, readFileSync } from 'node:fs'
import { isAlive } from '../support/processes.ts'
import { eventually, expect, test } from '../support/test.ts'

test('a server inherits all but our token, under its own env and cwd', async ({ w }) => {
  const env = { LAZY_MCP_TOKEN: 'ours', GITHUB_TOKEN: 'theirs', MODE: 'inherited' }
  const peer = await w.serve([w.scripted('s', {}, { env: { MODE: 'own' }, cwd: '~' })], { env })
  const read = async (name: string) => JSON.parse(await peer.ask({ tool: 's__env', args: { name } }))
  expect(await Promise.all(Object.keys(env).map(async (name) => (await read(name)).value))).toEqual([
    undefined,
    'theirs',
    'own',
  ])
  expect((await read('MODE')).cwd).toBe(w.path('home'))
})

test('envFrom runs at every start, side by side, and fills declared placeholders', async ({ w }) => {
  const waitFor = (name: string) => `until [ -e ${name} ]; do sleep 0.02; done`
  const envFrom = {
    A: `touch a; ${waitFor('b')}; echo run >> runs; echo ' $& a '`,
    B: `touch b; ${waitFor('a')}`,
  }
  const entry = w.scripted('s', {}, { envFrom, allowEmpty: ['B'] })
  const peer = await w.serve([{ ...entry, args: [...entry.args, '--a={{A}}', '{{OTHER}}'] }])
  expect(existsSync(w.path('runs'))).toBe(false)
  expect(JSON.parse(await peer.ask({ tool: 's__env', args: { name: 'A' } }))).toMatchObject({
    value: '$& a',
    args: ['--a=$& a', '{{OTHER}}'],
  })
  await peer.ask({ tool: 's__crash' })
  await peer.ask({ connect: 's' })
  expect(readFileSync(w.path('runs'), 'utf8')).toBe('run\nrun\n')
})

test.for([
  ['echo top-secret; echo vault is locked >&2; exit 4', /exited with code 4.*vault is locked/s],
  ['true', /empty value.*allowEmpty/],
  ["printf 'top-secret\\0'", /NUL/],
  ['yes top-secret', /more than 64 KiB/],
])('envFrom refuses the start after `%s`', async ([command, cause], { w }) => {
  const answer = await (await w.serve([w.scripted('s', {}, { envFrom: { KEY: command } })])).ask({
    connect: 's',
  })
  expect(answer).toMatch(cause)
  expect(answer).toContain('envFrom.KEY')
  expect(answer).not.toContain('top-secret')
  expect(w.starts('s')).toEqual([])
})

test('an envFrom command that hangs is ended with its children', async ({ w }) => {
  const envFrom = { KEY: 'trap "" TERM; sleep 60 & echo $! > pid; wait' }
  const peer = await w.serve([w.scripted('s', {}, { envFrom, envFromTimeoutMs: 1000 })])
  expect(await peer.ask({ connect: 's' })).toContain('timed out after 1000 ms')
  await eventually(() => expect(isAlive(Number(readFileSync(w.path('pid'), 'utf8')))).toBe(false))
})

test('an envFrom value that is also a word in a schema does not defeat the cache', async ({ w }) => {
  const tools = [{ name: 'pick', inputSchema: { properties: { team: { enum: ['acme'] } } } }]
  const config = w.config([w.scripted('s', { tools }, { envFrom: { TEAM: 'echo acme' } })])
  for (const _launch of [1, 2])
    expect((await w.cli(['search', 'pick', '--config', config])).stdout).toContain('"acme"')
  expect(w.starts('s')).toHaveLength(1)
})
