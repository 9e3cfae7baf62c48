import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { stringify } from 'yaml'
import { hasOnlyLoopback, OFFLINE, published } from '../../test/real/host.ts'
import { LAZY_MCP, ROOT, realEntry } from '../../test/support/paths.ts'
import type { Workspace } from '../../test/support/workspace.ts'
import { inWorkspace, type Row, race, report, timed } from '../measure.ts'

const ROUNDS = 9
/** Starts a server, makes one call, prints the answer and kills the server: the floor for a client in Node. */
const BARE_CLIENT = `
  const [name, json, command, ...args] = process.argv.slice(1)
  const server = require('child_process').spawn(command, args)
  const send = (message) => server.stdin.write(JSON.stringify({ jsonrpc: '2.0', ...message }) + '\\n')
  const clientInfo = { name: 'bare', version: '1' }
  send({ id: 1, method: 'initialize', params: { protocolVersion: '2025-11-25', capabilities: {}, clientInfo } })
  server.stdout.on('data', (chunk) => {
    if (chunk.includes('"id":2')) process.stdout.write(chunk), server.kill()
    if (!chunk.includes('"id":1')) return
    send({ method: 'notifications/initialized' })
    send({ id: 2, method: 'tools/call', params: { name, arguments: JSON.parse(json) } })
  })`

/** Each terminal command from launch to exit, and `call` beside mcporter's. */
export default async function benchCli() {
  if (!hasOnlyLoopback()) {
    const again = [process.execPath, ...process.execArgv, ...process.argv.slice(1)]
    const { status } = spawnSync('sh', [join(ROOT, 'scripts/loopback-only.sh'), ...again], {
      stdio: 'inherit',
    })
    process.exit(status ?? 1)
  }
  await inWorkspace(async (w) => {
    Object.assign(w.env, OFFLINE)
    // After a tool that only reads, we do not wait long for the server's exit. So both kinds are timed.
    await oneCall(w, published('mcp-server-everything'), 'echo', { message: 'hi' }, 'Echo: hi')
    const note = { path: w.path('note.txt'), content: 'hi' }
    await oneCall(w, published('mcp-server-filesystem', w.folder), 'write_file', note, 'Successfully wrote')
    for (const count of [5, 50]) await otherCommands(w, count)
  })
}

async function oneCall(w: Workspace, server: string[], tool: string, input: object, expected: string) {
  const [command, ...args] = server
  const config = ['--config', w.config({ mcpServers: { s: { command, args } } })]
  const json = JSON.stringify(input)
  const contenders = {
    ours: launching(w, [...LAZY_MCP, ...config, 'call', `s__${tool}`, json], expected),
    mcporter: launching(w, published('mcporter', ...config, 'call', `s.${tool}`, '--args', json), expected),
    floor: launching(w, [process.execPath, '-e', BARE_CLIENT, tool, json, ...server], expected),
  }
  for (const warmUp of Object.values(contenders)) await warmUp()
  const { ours, mcporter, floor } = await race(ROUNDS, contenders)
  console.log(`call ${tool}, medians of ${ROUNDS}. The server and mcporter run on Node 24.`)
  report('mcporter', [
    ['Launch to exit, ms', ours.ms, mcporter.ms, '0.50x'],
    [`The same, less a bare client's ${Math.round(floor.ms)} ms`, ours.ms - floor.ms, mcporter.ms - floor.ms],
  ])
}

async function otherCommands(w: Workspace, count: number) {
  const servers = Array.from({ length: count }, (_, n) => ({
    ...realEntry('everything'),
    serverName: `s${n}`,
  }))
  const config = ['--config', w.write(`${count}.yml`, stringify({ servers }))]
  await w.cli(['search', 'echo', ...config])
  const commands = [
    ['version', 'lazy-mcp'],
    ['--help', 'Usage'],
    ['status', `s${count - 1}`],
    ['search add two numbers', 'get-sum'],
    ['describe s0__echo', 'message'],
    ['connect s0', 'works'],
    ['call s0__echo {"message":"hi"}', 'Echo: hi'],
  ]
  const { node, ...ours } = await race(ROUNDS, {
    node: launching(w, [process.execPath, '-p', '"bare"'], 'bare'),
    ...Object.fromEntries(
      commands.map(([line, expected]) => [
        line.split(' ')[0],
        launching(w, [...LAZY_MCP, ...line.split(' '), ...config], expected),
      ]),
    ),
  })
  console.log(`${count} servers, medians of ${ROUNDS}. connect and call include a server's start.`)
  report(
    'bare Node',
    Object.entries<{ ms: number }>(ours).map(([name, { ms }]): Row => [`${name}, ms`, ms, node.ms]),
  )
}

function launching(w: Workspace, command: string[], expected: string) {
  return async () => ({
    ms: await timed(async () => {
      const { code, stdout, stderr } = await w.run(command)
      if (code !== 0 || !stdout.includes(expected))
        throw new Error(`${command.join(' ')}\n${stdout}${stderr}`)
    }),
  })
}
