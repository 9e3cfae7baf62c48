import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { DSH_NODE as NEWER_NODE } from '../../test/support/dsh.ts'
import { HttpClient, startHub } from '../../test/support/hub.ts'
import { fixture, ROOT, realEntry, realServer } from '../../test/support/paths.ts'
import { processTree, totalMib } from '../../test/support/processes.ts'
import type { Workspace } from '../../test/support/workspace.ts'
import { inWorkspace, race, report, timed } from '../measure.ts'

const BRIDGES = join(ROOT, 'test/conformance/host/node_modules/.bin')

/** What the client, the server and Node's HTTP leave to win: it checks and parses nothing, and repeats discovery. */
const BARE_BRIDGE = `
const server = require('child_process').spawn(process.execPath, [process.argv[2]], { stdio: ['pipe', 'pipe', 'ignore'] })
const [waiting, discovered, newline] = [new Map(), new Map(), Buffer.of(10)]
const headers = { 'content-type': 'application/json', 'mcp-session-id': 'one' }
let parts = []
server.stdout.on('data', (chunk) => {
  for (let end; (end = chunk.indexOf(10) + 1); chunk = chunk.subarray(end)) {
    const line = parts.length ? Buffer.concat([...parts.splice(0), chunk.subarray(0, end)]) : chunk.subarray(0, end)
    const id = /"id":(\\d+)}\\n/.exec(line.latin1Slice(Math.max(0, line.length - 30)))?.[1]
    waiting.get(id)?.(line)
    waiting.delete(id)
  }
  if (chunk.length) parts.push(chunk)
})
require('http').createServer((request, response) => {
  const chunks = []
  const answer = (line) => response.writeHead(200, { ...headers, 'content-length': line.length }).end(line)
  request.on('data', (chunk) => chunks.push(chunk)).on('end', () => {
    const line = Buffer.concat([...chunks, newline])
    const [, id, method] = /(?:"id":(\\d+),)?"method":"(.*?)"/.exec(line.latin1Slice(0, Math.min(99, line.length)))
    if (!id) return response.writeHead(202, { 'content-length': 0 }).end()
    if (discovered.has(method)) return answer(discovered.get(method))
    waiting.set(id, method === 'tools/call' ? answer : (line) => answer(discovered.set(method, line).get(method)))
    server.stdin.write(line)
  })
}).listen(0, '127.0.0.1', function () { console.error(String(this.address().port)) })`

export default function benchHub() {
  return inWorkspace(async (w) => {
    await sleeping(w, 16)
    await sleeping(w, 160)
    await throughput(w)
  })
}

async function sleeping(w: Workspace, count: number) {
  const names = Array.from({ length: count }, (_, n) => `s${n}`)
  const config = w.config(names.map((serverName) => ({ ...realEntry('everything'), serverName })))
  const list = async (client: HttpClient) => (await client.open()).request('tools/list')
  const first = await startHub(w, config)
  await list(first.client('s0'))
  first.process.child.kill()

  const hub = await startHub(w, config)
  const connectAll = async () => {
    for (const name of names) {
      const client = hub.client(name)
      await list(client)
      void client.listen()
    }
    await sleep(1000)
    return totalMib(processTree(hub.process.pid))
  }
  const one = await connectAll()
  let four = 0
  for (const _client of [2, 3, 4]) four = await connectAll()
  let next = 0
  const bare = await bareBridge(w)
  const { ours, floor, least } = await race(61, {
    least: async () => ({ ms: await timed(() => list(new HttpClient(bare))), mib: 0 }),
    ours: async () => ({ ms: await timed(() => list(hub.client(names[next++ % count]))), mib: one }),
    async floor() {
      const start = performance.now()
      const peer = w.peer([process.execPath, join(ROOT, 'bench/smallest-server.cjs')])
      await peer.initialize()
      await peer.request('tools/list')
      const sample = { ms: performance.now() - start, mib: totalMib(processTree(peer.pid)) }
      await peer.close()
      return sample
    },
  })
  console.log(`${count} sleeping servers. Each client has a session and a stream for each.`)
  report('smallest Node server', [
    ['Connection and handshake to tools/list, ms', ours.ms, floor.ms, '0.1x'],
    ['The same with a bare bridge in our place', least.ms, floor.ms],
    ['Memory with one client, MiB', one, floor.mib, '1.8x'],
    ['Memory with four clients, MiB', four, floor.mib, `+10% (is +${((four / one - 1) * 100).toFixed(1)}%)`],
  ])
}

async function throughput(w: Workspace) {
  const server = [process.execPath, realServer('everything')]
  const clients = {
    ours: (await startHub(w, [realEntry('everything')])).client('everything'),
    bare: new HttpClient(await bareBridge(w)),
    supergateway: await bridge(w, 'supergateway', (port) => [
      '--stdio',
      server.join(' '),
      '--outputTransport',
      'streamableHttp',
      '--stateful',
      '--logLevel',
      'none',
      '--port',
      port,
    ]),
    'mcp-proxy': await bridge(w, 'mcp-proxy', (port) => [
      '--host',
      '127.0.0.1',
      '--port',
      port,
      '--',
      ...server,
    ]),
  }
  for (const client of Object.values(clients)) Object.assign(await client.open(), { keeps: false })
  for (const [atOnce, size] of [
    [1, 10],
    [16, 10],
    [4, 50_000],
  ]) {
    const message = 'x'.repeat(size)
    const rate = (client: HttpClient) => async () => {
      let calls = 0
      const start = performance.now()
      const loop = async () => {
        for (; performance.now() - start < 1000; calls++) {
          if ((await client.call('echo', { message })) !== `Echo: ${message}`)
            throw new Error('A call failed.')
        }
      }
      await Promise.all(Array.from({ length: atOnce }, loop))
      return { rate: (calls * 1000) / (performance.now() - start) }
    }
    const { ours, bare, ...peers } = await race(5, {
      ours: rate(clients.ours),
      bare: rate(clients.bare),
      supergateway: rate(clients.supergateway),
      'mcp-proxy': rate(clients['mcp-proxy']),
    })
    const [name, fastest] = Object.entries(peers).sort(([, a], [, b]) => b.rate - a.rate)[0]
    report(`${name}, the faster bridge`, [
      [`Calls a second, ${atOnce} at once, ${size} bytes`, ours.rate, fastest.rate, 'at least 2x'],
      ['The same with a bare bridge in our place', bare.rate, fastest.rate],
    ])
  }
}

/** Gives its URL. */
async function bareBridge(w: Workspace) {
  const { child } = w.peer([
    process.execPath,
    w.write('bare-bridge.cjs', BARE_BRIDGE),
    realServer('everything'),
  ])
  const [port] = await once(child.stderr, 'data')
  return `http://127.0.0.1:${Number(port)}/mcp`
}

async function bridge(w: Workspace, name: string, args: (port: string) => string[]) {
  const probe = createServer().listen(0, '127.0.0.1')
  await once(probe, 'listening')
  const port = String((probe.address() as { port: number }).port)
  probe.close()
  const child = spawn(
    NEWER_NODE!,
    ['--import', fixture('loopback-only.js'), join(BRIDGES, name), ...args(port)],
    { env: w.env, stdio: ['pipe', 'ignore', 'ignore', 'ipc'], detached: true },
  )
  w.onDispose(() => process.kill(-child.pid!))
  await once(child, 'message')
  return new HttpClient(`http://127.0.0.1:${port}/mcp`)
}
