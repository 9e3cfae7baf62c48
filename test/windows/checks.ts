// Runs in Node for Windows, with Node's own test runner, since vitest's native parts are installed for one system.
// The watchdog is not checked: that takes PowerShell, which Wine lacks.
import assert from 'node:assert/strict'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { test as nodeTest } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { startHub } from '../support/hub.ts'
import { LAZY_MCP, ROOT, realEntry, realServer } from '../support/paths.ts'
import { textOf } from '../support/peer.ts'
import { Workspace } from '../support/workspace.ts'

function test(name: string, body: (w: Workspace) => Promise<void>) {
  nodeTest(name, { timeout: 120_000 }, async () => {
    const w = new Workspace()
    const { SystemRoot, ComSpec, PATHEXT } = process.env
    const home = w.path('home')
    delete w.env.PATH
    delete w.env.LAZY_MCP_CACHE_DIR
    Object.assign(w.env, {
      SystemRoot,
      ComSpec,
      PATHEXT,
      Path: [w.path('my bin'), dirname(process.execPath), join(SystemRoot!, 'system32')].join(';'),
      USERPROFILE: home,
      APPDATA: join(home, 'Roaming'),
      LOCALAPPDATA: join(home, 'Local'),
      TEMP: w.path('tmp'),
    })
    await body(w).finally(() => w.dispose())
  })
}

function isAlive(pid: number) {
  try {
    return process.kill(pid, 0)
  } catch {
    return false
  }
}

async function allEnd(pids: number[]) {
  assert.notDeepEqual(pids, [])
  for (let waited = 0; waited < 200 && pids.some(isAlive); waited++) await sleep(100)
  assert.deepEqual(pids.filter(isAlive), [])
}

/** A `.cmd` file on `Path`, as npm installs one, that runs the scripted server. */
function shim(w: Workspace, name: string) {
  const [node, script, settings] = w.scriptedCommand(name)
  const entry = w.write(
    `${name}.cjs`,
    `process.argv[2] = ${JSON.stringify(settings)}; import(require('url').pathToFileURL(${JSON.stringify(script)}))`,
  )
  w.write(`my bin/${name}.cmd`, `@"${node}" "${entry}" %*\r\n`)
  return name
}

test('the config, the cache and a real server are found in the folders of Windows', async (w) => {
  w.write('home/Roaming/lazy-mcp/Config/config.yml', { servers: [realEntry('everything')] })
  assert.match((await w.cli(['search', 'add', 'numbers'])).stdout, /^everything__get-sum\(/)
  assert.match((await w.cli(['call', 'get-sum', '{"a":20,"b":22}'])).stdout, /42/)
  assert.ok(readdirSync(w.path('home/Local/lazy-mcp/Cache')).some((name) => name.endsWith('.catalog')))
})

test('a wrapped .cmd server sleeps on its second run, wakes, and ends with its client', async (w) => {
  const command = [...LAZY_MCP, '--', shim(w, 's')]
  for (const run of ['records', 'sleeps']) {
    const peer = w.peer(command)
    await peer.initialize()
    assert.ok((await peer.toolNames()).includes('echo'))
    assert.equal(w.starts('s').length, 1, run)
    if (run === 'sleeps') assert.equal(textOf(await peer.call('echo', { a: '字' })), '{"a":"字"}')
    await peer.close()
  }
  await allEnd(w.starts('s'))
})

test('envFrom runs in cmd.exe, and env replaces a variable whatever its case', async (w) => {
  const fields = { envFrom: { GREETING: 'echo hello %WHO%' }, env: { path: 'C:\\mine' } }
  const peer = await w.serve([w.scripted('s', {}, fields)], { env: { WHO: 'world' } })
  const variable = async (name: string) =>
    JSON.parse(await peer.ask({ tool: 's__env', args: { name } })).value
  assert.equal(await variable('GREETING'), 'hello world')
  assert.equal(await variable('PATH'), 'C:\\mine')
  await peer.close()
})

test("a project's own program is not taken for the one on Path", async (w) => {
  const command = shim(w, 's')
  w.write('project/s.cmd', '@exit 9\r\n')
  const peer = await w.serve([{ serverName: 's', command }], { cwd: w.path('project') })
  assert.equal(await peer.ask({ tool: 's__echo' }), '{}')
  await peer.close()
})

test('a missing command is named', async (w) => {
  const peer = await w.serve([{ serverName: 's', command: 'no-such-program' }])
  assert.match(await peer.ask({ connect: 's' }), /failed to start.*no-such-program/s)
  await peer.close()
})

test('the hub serves a call, and long text is saved and read on', async (w) => {
  const client = await (await startHub(w, [w.scripted('s', {}, { cwd: ROOT })])).client().open()
  const first = await client.call('mcp', { tool: 's__big', args: { unit: 'x', times: 60_000 } })
  assert.ok(existsSync(/ is in (.+) until/.exec(first)![1]))
  assert.equal(await client.call('mcp', JSON.parse(/mcp\((.*?)\)/.exec(first)![1])), 'x'.repeat(8800))
})

test("adopt wraps Claude Desktop's server in a command that runs, and undo restores the bytes", async (w) => {
  const entry = { command: 'node', args: [realServer('memory')] }
  const before = JSON.stringify({ mcpServers: { memory: entry } }, null, 2).replaceAll('\n', '\r\n')
  const file = w.write('home/Roaming/Claude/claude_desktop_config.json', before)
  assert.equal((await w.cli(['adopt', '--write'])).code, 0)
  const { command, args } = JSON.parse(readFileSync(file, 'utf8')).mcpServers.memory
  assert.ok(args.includes('--'))
  const peer = w.peer([command, ...args])
  await peer.initialize()
  assert.ok((await peer.toolNames()).includes('read_graph'))
  await peer.close()
  assert.equal((await w.cli(['adopt', '--undo', '--write'])).code, 0)
  assert.equal(readFileSync(file, 'utf8'), before)
})
