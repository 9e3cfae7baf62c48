import { spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { stringify } from 'yaml'
import { protectedServer } from '../../test/auth/support.ts'
import { hasOnlyLoopback, OFFLINE, published } from '../../test/real/host.ts'
import { everythingOverHttp } from '../../test/support/http.ts'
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
    await remoteCall(w)
    for (const count of [5, 50]) await otherCommands(w, count)
    await signIn(w)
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

async function remoteCall(w: Workspace) {
  const { url } = await everythingOverHttp(w)
  const config = ['--config', w.config({ mcpServers: { s: { url } } })]
  const json = '{"message":"hi"}'
  const contenders = {
    ours: launching(w, [...LAZY_MCP, ...config, 'call', 's__echo', json], 'Echo: hi'),
    mcporter: launching(w, published('mcporter', ...config, 'call', 's.echo', '--args', json), 'Echo: hi'),
  }
  for (const warmUp of Object.values(contenders)) await warmUp()
  const { ours, mcporter } = await race(ROUNDS, contenders)
  console.log(`call echo on a running server, over HTTP, medians of ${ROUNDS}.`)
  report('mcporter', [['Launch to exit, ms', ours.ms, mcporter.ms, '0.50x']])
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
    ['instructions s0', 'Everything'],
    ['connect s0', 'works'],
    ['read demo://resource/dynamic/text/1 --server s0', 'Resource 1'],
    ['prompt s0__simple-prompt', 'simple prompt'],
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
    'serve --http': listening(w, ['serve', '--http', '0', ...config]),
    ui: listening(w, ['ui', '--no-open', '--port', '0', ...config]),
  })
  const clearing = launching(w, [...LAZY_MCP, 'clear-cache'], 'removed')
  const catalogs = w.path('catalogs')
  cpSync(w.cache, catalogs, { recursive: true })
  const cleared = await race(ROUNDS, {
    'clear-cache': () => {
      cpSync(catalogs, w.cache, { recursive: true })
      return clearing()
    },
  })
  console.log(
    `${count} servers, medians of ${ROUNDS}. connect, read, prompt and call include a server's start. serve and ui are timed until they listen.`,
  )
  report(
    'bare Node',
    Object.entries<{ ms: number }>({ ...ours, ...cleared }).map(
      ([name, { ms }]): Row => [`${name}, ms`, ms, node.ms],
    ),
  )
}

/** Each is timed from launch to its URL on stderr. */
function listening(w: Workspace, args: string[]) {
  return async () => {
    const start = performance.now()
    const peer = w.peer([...LAZY_MCP, ...args])
    await once(peer.child.stderr, 'data')
    const ms = performance.now() - start
    peer.child.kill()
    await peer.exited
    if (!peer.stderr.includes('http://')) throw new Error(peer.stderr)
    return { ms }
  }
}

/** The browser is a script that approves at once, and the authorization server is on loopback. */
async function signIn(w: Workspace) {
  const { entry } = await protectedServer(w)
  const config = ['--config', w.config([entry])]
  w.env.BROWSER = w.write('browser', `#!/bin/sh\nexec node -e 'fetch(process.argv[1])' "$1"\n`, 0o755)
  const step = (words: string[], expected: string) =>
    launching(w, [...LAZY_MCP, ...words, ...config], expected)
  const { it } = await race(ROUNDS, {
    it: async () => ({
      node: (await launching(w, [process.execPath, '-p', '"bare"'], 'bare')()).ms,
      login: (await step(['login', entry.serverName], 'Signed in')()).ms,
      connect: (await step(['connect', entry.serverName], 'works')()).ms,
      logout: (await step(['logout', entry.serverName], 'Signed out')()).ms,
    }),
  })
  const { node, ...ours } = it
  console.log(`A remote server with OAuth, medians of ${ROUNDS}. login includes its scripted browser.`)
  report(
    'bare Node',
    Object.entries(ours).map(([name, ms]): Row => [`${name}, ms`, ms, node]),
  )
}

function launching(w: Workspace, command: string[], expected: string) {
  return async () => ({
    ms: await timed(async () => {
      const { code, stdout, stderr } = await w.run(command)
      if (code !== 0 || !(stdout + stderr).includes(expected))
        throw new Error(`${command.join(' ')}\n${stdout}${stderr}`)
    }),
  })
}
