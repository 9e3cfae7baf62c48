import { copyFileSync, cpSync, mkdirSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { BIN, ROOT, realServer } from '../support/paths.ts'
import { textOf } from '../support/peer.ts'
import { expect, test } from '../support/test.ts'
import type { Workspace } from '../support/workspace.ts'
import { post, startPrinting } from '../web/support.ts'
import { adopt, adoptJson, CONFIG, parsed, read } from './support.ts'

const CURSOR = 'home/.cursor/mcp.json'
const SERVERS = { mcpServers: { s: { command: process.execPath, args: [realServer('everything')] } } }
const PACKAGE = 'node_modules/lazy-mcp-gateway'

function installNode(w: Workspace, folder: string) {
  mkdirSync(w.path(folder, 'bin'), { recursive: true })
  copyFileSync(process.execPath, w.path(folder, 'bin/node'))
  return w.path(folder, 'bin/node')
}

function installUs(w: Workspace, folder: string) {
  for (const name of ['package.json', 'dist'])
    cpSync(join(ROOT, name), w.path(folder, name), { recursive: true })
  return w.path(folder, 'dist/lazy-mcp.cjs')
}

function link(w: Workspace, name: string, target: string) {
  mkdirSync(dirname(w.path(name)), { recursive: true })
  rmSync(w.path(name), { force: true })
  symlinkSync(w.path(target), w.path(name))
}

async function echo(w: Workspace) {
  const { command, args } = parsed(w.path(CURSOR)).mcpServers.s
  const peer = w.peer([command, ...args], { env: { PATH: '' } })
  await peer.initialize()
  return textOf((await peer.request('tools/call', { name: 'echo', arguments: { message: 'hi' } })).result)
}

test.for([
  ['Homebrew', 'Cellar/node@22/22.1.0_1', 'opt/node@22'],
  ['fnm', 'fnm/node-versions/v22.1.0/installation', 'fnm/aliases/default'],
  ['mise', 'mise/installs/node/22.1.0', 'mise/installs/node/22'],
])(
  'a server outlives an upgrade by %s, which takes the global packages along',
  async ([, folder, name], { w }) => {
    const node = installNode(w, folder)
    const bin = installUs(w, join(folder, 'lib', PACKAGE))
    link(w, name, folder)
    w.write(CURSOR, SERVERS)
    await w.run([node, bin, 'adopt', '--write'], { env: { PATH: dirname(node) } })

    rmSync(w.path(folder, 'lib'), { recursive: true })
    renameSync(w.path(folder), w.path('next'))
    link(w, name, 'next')
    expect(await echo(w)).toBe('Echo: hi')
  },
)

test('a server outlives an upgrade of lazy-mcp by pnpm', async ({ w }) => {
  const folder = `node_modules/.pnpm/lazy-mcp-gateway@0.1.0/${PACKAGE}`
  const bin = installUs(w, folder)
  link(w, PACKAGE, folder)
  w.write(CURSOR, SERVERS)
  await w.run([process.execPath, bin, 'adopt', '--write'])
  renameSync(w.path(folder), w.path('next'))
  link(w, PACKAGE, 'next')
  expect(await echo(w)).toBe('Echo: hi')
})

test('run from an npx folder, it writes a command that outlives the folder, and renews its copy', async ({
  w,
}) => {
  const bin = installUs(w, `_npx/1/${PACKAGE}`)
  const file = w.write(CURSOR, SERVERS)
  await w.run([process.execPath, bin, 'adopt', '--write'])
  w.write(`_npx/1/${PACKAGE}/dist/added`, 'newer')
  await w.run([process.execPath, bin, 'adopt', '--write'])
  rmSync(w.path('_npx'), { recursive: true })
  expect(readFileSync(join(parsed(file).mcpServers.s.args[0], '../added'), 'utf8')).toBe('newer')
  expect(await echo(w)).toBe('Echo: hi')
  await adopt(w, ['--write'])
  expect(parsed(file).mcpServers.s.args[0]).toBe(BIN)
})

test.for([
  ['wrapped', 's', []],
  ['moved', 'lazy-mcp', ['--gateway']],
] as const)(
  'a later run repairs a %s server whose launcher is gone, and undo still restores the bytes',
  async ([, name, flags], { w }) => {
    const file = w.write(CURSOR, SERVERS)
    w.write(CONFIG, 'servers: [{serverName: mine, command: x}]\n')
    const before = read(file)
    const bin = installUs(w, 'old')
    await w.run([process.execPath, bin, 'adopt', '--write', ...flags])
    expect((await adoptJson(w)).skips).toMatchObject([{ reason: 'already-lazy' }])

    rmSync(w.path('old'), { recursive: true })
    expect((await adoptJson(w, ['--write'])).adoptions).toMatchObject([
      { serverName: name, action: 'repaired' },
    ])
    expect(parsed(file).mcpServers[name].args[0]).toBe(BIN)
    await adopt(w, ['--undo', '--write'])
    expect(read(file)).toBe(before)
  },
)

test("repair leaves a launcher that the user wrote with a variable, and a project's", async ({ w }) => {
  const entry = (script: string) => ({ command: '/gone/node', args: [script, '--', 'x'] })
  w.write(CURSOR, { mcpServers: { a: entry('/gone/${env:V}/lazy-mcp.cjs'), b: entry('/gone/lazy-mcp.cjs') } })
  w.write('.mcp.json', { mcpServers: { c: entry('/gone/lazy-mcp.cjs') } })
  expect((await adoptJson(w)).adoptions).toMatchObject([{ serverName: 'b', action: 'repaired' }])
})

test('a Node that the user chose by its version stays, and one that adopt chose is replaced', async ({
  w,
}) => {
  const node = installNode(w, 'versions/v22.1.0')
  const file = w.write(CURSOR, {
    mcpServers: { ...SERVERS.mcpServers, mine: { command: node, args: [BIN, '--', 'x'] } },
  })
  const before = read(file)
  await w.run([node, BIN, 'adopt', '--write'], { env: { PATH: '' } })
  const { stdout } = await w.run([installNode(w, 'lasting'), BIN, 'adopt', '--write', '--json'])
  expect(JSON.parse(stdout).adoptions).toMatchObject([{ serverName: 's', action: 'repaired' }])
  await adopt(w, ['--undo', '--write'])
  expect(read(file)).toBe(before)
})

test('the preview of a repair shows the launcher, whatever follows it', async ({ w }) => {
  const args = ['/gone/lazy-mcp.cjs', '--idle-timeout', '5', '--', 'npx', 'pkg', 'hunter2']
  w.write(CURSOR, { mcpServers: { s: { command: process.execPath, args } } })
  const rest = '"--idle-timeout", "[hidden]", "--", "npx", "pkg", "[hidden]"]'
  expect((await adopt(w)).stdout).toContain(
    `-  "args": ["/gone/lazy-mcp.cjs", ${rest}\n+  "args": ["${BIN}", ${rest}`,
  )
})

test('run from an npx folder, the page gets a launcher that outlives the folder', async ({ w }) => {
  const bin = installUs(w, `_npx/1/${PACKAGE}`)
  const { url } = await startPrinting(w, [process.execPath, bin, 'ui', '--no-open', '--config', w.config([])])
  const { origin, hash } = new URL(url)
  const { value } = await post(origin, hash.slice('#token='.length), 'setup')
  const [command, ...args] = [...value.launcher, '--', process.execPath, realServer('everything')]
  w.write(CURSOR, { mcpServers: { s: { command, args } } })
  rmSync(w.path('_npx'), { recursive: true })
  expect(await echo(w)).toBe('Echo: hi')
})
