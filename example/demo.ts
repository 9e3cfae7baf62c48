// npm start: the gateway over three real servers, driven as an MCP client would. Every figure is measured here.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { formatTable } from '../src/cli/table.ts'
import { loadConfigFile } from '../src/config/file.ts'
import type { StdioLaunch } from '../src/config/types.ts'
import { residentBytes } from '../src/measure/memory.ts'
import { sleep } from '../src/support/time.ts'
import { LAZY_MCP, ROOT } from '../test/support/paths.ts'
import { Peer, textOf } from '../test/support/peer.ts'

const CONFIG = join(ROOT, 'example/servers.yml')
const cache = mkdtempSync(join(tmpdir(), 'lazy-mcp-demo-'))
const options = { cwd: ROOT, env: { ...process.env, LAZY_MCP_CACHE_DIR: cache } }
const peers: Peer[] = []

try {
  await demo()
} finally {
  await Promise.all(peers.map((peer) => peer.close()))
  rmSync(cache, { recursive: true })
}

async function demo() {
  const { servers } = loadConfigFile(CONFIG)
  const gateway = await open([...LAZY_MCP, 'serve', '--config', CONFIG], '')
  console.log(
    `lazy-mcp serve, over ${servers.map(({ name }) => name).join(', ')}. The model sees one tool: mcp.`,
  )
  const idleMemory = await memoryOf(gateway.peer)

  const hits = await show(gateway.peer, 'Search. Servers with no catalog yet are listed once, and stopped', {
    search: 'add two numbers',
    limit: 3,
  })
  await show(gateway.peer, 'Call the first hit. Only its server wakes', {
    tool: /^[\w-]+/.exec(hits)![0],
    args: { a: 20, b: 22 },
  })
  await show(gateway.peer, 'Status', {})
  const calledAt = performance.now()
  while ((await gateway.peer.ask()).includes('running')) await sleep(50)
  await show(
    gateway.peer,
    `Status again, ${((performance.now() - calledAt) / 1000).toFixed(1)} s later. It has stopped as idle`,
    {},
  )

  const direct = await Promise.all(
    servers.map(({ name, launch }) =>
      open([(launch as StdioLaunch).command, ...(launch as StdioLaunch).args], `mcp__${name}__`),
    ),
  )
  const total = (values: number[]) => values.reduce((sum, value) => sum + value)
  const row = (what: string, native: number, ours: number) => [
    what,
    ...[native, ours].map((n) => Math.round(n).toLocaleString('en')),
    `${Math.round(100 - (100 * ours) / native)}%`,
  ]
  const table = formatTable([
    ['', 'Direct', 'lazy-mcp', 'Saved'],
    row('Tools in every request', total(direct.map(({ tools }) => tools)), gateway.tools),
    row('Bytes in every request', total(direct.map(({ bytes }) => bytes)), gateway.bytes),
    row(
      'Memory before use, MiB',
      total(await Promise.all(direct.map(({ peer }) => memoryOf(peer)))),
      idleMemory,
    ),
  ])
  console.log(`\nBeside the same servers, connected directly:\n\n${table}`)
}

async function open(command: string[], prefix: string) {
  const peer = new Peer(command, options)
  peers.push(peer)
  await peer.initialize()
  const { tools } = (await peer.request('tools/list')).result
  const definitions = tools.map(({ name, description, inputSchema }) =>
    JSON.stringify({ name: prefix + name, description, parameters: inputSchema }),
  )
  return { peer, tools: tools.length as number, bytes: Buffer.byteLength(definitions.join('')) }
}

async function show(gateway: Peer, title: string, input: object) {
  const start = performance.now()
  const result = await gateway.mcp(input)
  if (result.isError) throw new Error(textOf(result))
  const lines = textOf(result)
    .split('\n')
    .filter((line) => !line.startsWith('Cache: '))
  console.log(
    `\n${title}:\n> mcp(${JSON.stringify(input)})  [${Math.round(performance.now() - start)} ms]\n  ${lines.join('\n  ')}`,
  )
  return textOf(result)
}

async function memoryOf({ pid }: Peer) {
  return ((await residentBytes(pid)) ?? Number.NaN) / 2 ** 20
}
