// The official SDK's client calls a server with quirks: directly, and through each mode.
import { fileURLToPath } from 'node:url'
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import fc from 'fast-check'
import { runs } from '../fuzz/support.ts'
import { listen } from '../support/http.ts'
import { startHub, TOKEN } from '../support/hub.ts'
import { LAZY_MCP } from '../support/paths.ts'
import { expect, test } from '../support/test.ts'
import type { Workspace } from '../support/workspace.ts'
import { GROUPS, quirksOf } from './quirks.js'
import { overHttp } from './server.js'

type Chosen = Record<string, string>
type Transport = 'stdio' | 'HTTP'

const SERVER = fileURLToPath(new URL('server.js', import.meta.url))
/** The direct client waits this long for each answer that it has dropped. We are never meant to wait at all. */
const DIRECT_MS = 400
const OURS_MS = 15_000
const FAILS = 'fails, and shows what arrived'
const FRAMING = { stdio: 'LINES', HTTP: 'RESPONSES' }

async function entryOf(w: Workspace, transport: Transport, always: Chosen, serverName: string) {
  return transport === 'stdio'
    ? { serverName, command: process.execPath, args: [SERVER, JSON.stringify(always)] }
    : { serverName, url: await listen(w, overHttp(always)) }
}

async function connect(w: Workspace, { command, args, url }: any, timeout: number) {
  const client = new Client({ name: 'test', version: '1' })
  w.onDispose(() => client.close())
  const requestInit = { headers: { authorization: `Bearer ${TOKEN}` } }
  await client.connect(
    url
      ? new StreamableHTTPClientTransport(new URL(url), { requestInit })
      : new StdioClientTransport({ command, args, env: w.env as any, stderr: 'ignore' }),
    { timeout },
  )
  return client
}

/** For each way to these servers, a function that calls one of them and tells what came of it. */
async function waysTo(w: Workspace, entries: any[], directMs = DIRECT_MS) {
  const shared = entries.map((entry) => ({
    ...entry,
    serverName: `${entry.serverName}-shared`,
    shared: true,
  }))
  const hub = await startHub(w, [...entries, ...shared])
  const [node, bin] = LAZY_MCP
  const gateway = (connecting: Promise<Client>) => async (entry, args) =>
    (await connecting).callTool(
      { name: 'mcp', arguments: { tool: `${entry.serverName}__say`, args } },
      { timeout: OURS_MS },
    )
  const own = (targetOf: (entry: any) => object, timeout = OURS_MS) => {
    const clients = new Map<object, Promise<Client>>()
    const open = async (entry: object) => {
      const client = await connect(w, targetOf(entry), Math.max(timeout, 3000))
      const { tools } = await client.listTools(undefined, { timeout })
      expect(tools.filter(({ name }) => name === 'say')).toHaveLength(1)
      return client
    }
    return async (entry, args) => {
      if (!clients.has(entry)) clients.set(entry, open(entry))
      return (await clients.get(entry)!).callTool({ name: 'say', arguments: args }, { timeout })
    }
  }
  const ways = {
    direct: own((entry) => entry, directMs),
    serve: gateway(
      connect(w, { command: node, args: [bin, 'serve', '--config', w.config(entries)] }, OURS_MS),
    ),
    '/mcp': gateway(connect(w, hub, OURS_MS)),
    '/mcp/SERVER': own(({ serverName }) => ({ url: `${hub.url}/${serverName}` })),
    '/mcp/SERVER, shared': own(({ serverName }) => ({ url: `${hub.url}/${serverName}-shared` })),
    ...(entries[0].command && {
      wrapper: own(({ command, args }) => ({ command: node, args: [bin, '--', command, ...args] })),
    }),
  }
  let n = 100
  return async (entry: object, quirks: Chosen) => {
    const args = { n: ++n, quirks }
    const outcomes = Object.entries(ways).map(async ([way, call]) => {
      const result = await call(entry, args).catch((error) => ({ isError: true, error: String(error) }))
      const said = JSON.stringify(result)
      if (!said.includes(`answer ${args.n} é字`)) return [way, said.slice(0, 400)]
      return [way, result.isError ? FAILS : said.includes('wrong') ? said : 'works']
    })
    return Object.fromEntries(await Promise.all(outcomes))
  }
}

/** Gives whether it worked directly. */
function check({ direct, ...ours }: Record<string, string>, chosen: Chosen) {
  const quirks: any[] = Object.values(quirksOf(chosen))
  const mayFail = quirks.length > 1 && quirks.some(({ isUnlikely }) => isUnlikely)
  const otherwise = quirks.some(({ fails }) => fails)
    ? FAILS
    : mayFail
      ? expect.toBeOneOf(['works', FAILS])
      : 'works'
  const expected = direct === 'works' ? 'works' : otherwise
  expect
    .soft(ours, JSON.stringify(chosen))
    .toEqual(Object.fromEntries(Object.keys(ours).map((way) => [way, expected])))
  return direct === 'works'
}

function each(...groups: string[]): Chosen[] {
  return groups.flatMap((group) => Object.keys(GROUPS[group]).map((name) => ({ [group]: name })))
}

function combinations(count: number, groups: string[], isTaken = (_quirk: any) => true): Chosen[] {
  const names = (group: string) => Object.keys(GROUPS[group]).filter((name) => isTaken(GROUPS[group][name]))
  const fields = Object.fromEntries(groups.map((group) => [group, fc.constantFrom(...names(group))]))
  const { seed, numRuns } = runs(count)
  // With neither its id nor its shape, nothing shows that a message is an answer.
  const isAnswer = ({ RESULTS, ENVELOPES }: Chosen) =>
    !(GROUPS.RESULTS[RESULTS]?.isUnlikely && /unknown id|no version/.test(ENVELOPES))
  return fc.sample(fc.record(fields, { requiredKeys: [] }).filter(isAnswer), {
    seed,
    numRuns,
    unbiased: true,
  })
}

for (const transport of ['stdio', 'HTTP'] as const) {
  const groups = ['RESULTS', 'ENVELOPES', 'ENCODINGS', 'NOISES', 'TIMINGS', FRAMING[transport]]

  test(`over ${transport}, each quirk of an answer works or fails promptly, in every mode`, async ({ w }) => {
    const entry = await entryOf(w, transport, {}, 'q')
    const call = await waysTo(w, [entry])
    expect(check(await call(entry, {}), {})).toBe(true)
    for (const chosen of each('UNFINISHED', ...groups)) check(await call(entry, chosen), chosen)
  })

  test(`over ${transport}, so do combinations of them`, async ({ w }) => {
    const entry = await entryOf(w, transport, {}, 'q')
    const call = await waysTo(w, [entry])
    for (const chosen of combinations(30, groups)) check(await call(entry, chosen), chosen)
  })

  test(`over ${transport}, so does a server that has quirks from its handshake on`, async ({ w }) => {
    const mixed = combinations(4, ['OPENINGS', ...groups.slice(1)], (quirk) => !quirk.fails)
    const cases = [
      ...each('OPENINGS').filter(({ OPENINGS }) => transport === 'HTTP' || !/session|status/.test(OPENINGS)),
      ...mixed,
    ]
    const entries = await Promise.all(cases.map((always, at) => entryOf(w, transport, always, `q${at}`)))
    const call = await waysTo(w, entries, 1000)
    for (const [at, always] of cases.entries()) check(await call(entries[at], {}), always)
  })
}

test('logs of other traffic, and events of other kinds, end no slow call', async ({ w }) => {
  const entries = [await entryOf(w, 'stdio', {}, 'local'), await entryOf(w, 'HTTP', {}, 'remote')]
  await Promise.all(
    entries.map(async (entry) => {
      const chosen = { CHATTER: 'about other traffic' }
      const call = await waysTo(w, [entry], OURS_MS)
      expect(check(await call(entry, chosen), chosen)).toBe(true)
    }),
  )
})
