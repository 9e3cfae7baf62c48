import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { DSH_MODULES, Dsh } from '../support/dsh.ts'
import { fixture, realServer } from '../support/paths.ts'
import { textOf } from '../support/peer.ts'
import { isAlive, processTree } from '../support/processes.ts'
import { startRegistry } from '../support/registry.ts'
import { describe, eventually, expect, test } from '../support/test.ts'
import type { Workspace } from '../support/workspace.ts'
import { FROM_GIT, TARBALL } from './commands.ts'
import { NODES, userOf } from './user.ts'

const GLOBAL = `npm install --global ./${TARBALL}`
const LOCAL_BIN = 'node_modules/.bin/lazy-mcp'
const SUM = 'The sum of 20 and 22 is 42.'
const everything = { serverName: 'everything', command: 'node', args: [realServer('everything')] }

const ROUTES = [
  { install: GLOBAL, bin: 'global/bin/lazy-mcp', inDsh: true },
  { install: `pnpm add ./${TARBALL}`, bin: LOCAL_BIN },
  { install: `PNPM_HOME="$PWD/global/bin" pnpm add --global "$PWD/${TARBALL}"`, bin: 'global/bin/lazy-mcp' },
  { install: `${FROM_GIT} && ${GLOBAL}`, bin: 'global/bin/lazy-mcp', inDsh: true },
  { install: 'npm install GIT_URL', bin: LOCAL_BIN },
]

for (const { version, node } of NODES) {
  describe.skipIf(!node).concurrent(`on Node ${version}`, () => {
    for (const { install, bin, inDsh } of ROUTES) {
      test(`the main job runs after: ${install}`, async ({ w }) => {
        const user = userOf(w, node!)
        if (!install.includes('GIT_URL')) user.takeTarball()
        expect(await user.run('node --version')).toMatch(`v${version}.`)
        await user.run(install)
        await runsAsCli(w, [w.path(bin)])
        await runsAsWrapper(w, [w.path(bin)])
        await wrapsNpxAndLeavesNoOrphan(w, w.path(bin))
        // DSH itself needs Node 22.19, so it gets the tarball that this Node built.
        if (inDsh) await runsInDsh(w)
      })
    }

    test('npx runs it from the tarball, with no install', async ({ w }) => {
      userOf(w, node!).takeTarball()
      const npx = ['npx', '--offline', '--yes', '--package', w.path(TARBALL), 'lazy-mcp']
      await runsAsCli(w, npx)
      await runsAsWrapper(w, npx)
    })
  })
}

test('the two short cuts that the README warns of still fail, and install nothing', async ({ w }) => {
  const { attempt, run, takeTarball } = userOf(w, process.execPath)
  expect((await attempt('npm install --global GIT_URL')).stderr).toContain("Cannot find package 'esbuild'")
  expect((await attempt('pnpm add GIT_URL')).stdout).toContain('ERR_PNPM_GIT_DEP_PREPARE_NOT_ALLOWED')
  await run('test ! -e global/bin/lazy-mcp -a ! -e node_modules/.bin/lazy-mcp')
  // What the failure left does not stand in the way of the right command.
  takeTarball()
  await run(`${GLOBAL} && lazy-mcp version`)
})

async function runsAsCli(w: Workspace, lazyMcp: string[]) {
  w.write('home/.config/lazy-mcp/config.yml', { servers: [everything] })
  const found = await w.run([...lazyMcp, 'search', 'sum of two numbers'])
  expect(found.stdout, found.stderr).toMatch(/^everything__get-sum\(/)
  const called = await w.run([...lazyMcp, 'call', 'everything__get-sum', '{"a": 20, "b": 22}'])
  expect(called).toMatchObject({ code: 0, stdout: `${SUM}\n` })
}

async function runsAsWrapper(w: Workspace, lazyMcp: string[]) {
  const open = async () => {
    const peer = w.peer([...lazyMcp, '--', ...w.scriptedCommand('s').with(0, 'node')])
    await peer.initialize()
    expect(await peer.toolNames()).toContain('echo')
    return peer
  }
  await (await open()).close()
  const peer = await open()
  expect(w.starts('s')).toHaveLength(1)
  expect(textOf(await peer.call('echo', { a: 1 }))).toBe('{"a":1}')
  expect(w.starts('s')).toHaveLength(2)
}

/** npm steps aside only if our script shell is executable. */
async function wrapsNpxAndLeavesNoOrphan(w: Workspace, bin: string) {
  const registry = await startRegistry(w, 'some-server')
  const stray = `process.getBuiltinModule('child_process').spawn('sleep', ['120'], { stdio: 'ignore' })`
  registry.publish('1.0.0', `${stray}; await import('${pathToFileURL(fixture('scripted-server.js'))}')`)
  const peer = w.peer([bin, '--', 'npx', '-y', 'some-server@1.0.0', w.scriptedCommand('npx')[2]])
  await peer.initialize()
  await peer.call('pid')
  const tree = processTree(peer.pid)
  const commands = tree.map(({ command }) => command)
  expect(commands.filter((command) => command.startsWith('npm'))).toEqual([])
  expect(commands).toContain('sleep 120')
  peer.child.kill('SIGKILL')
  await eventually(() => expect(tree.filter(({ pid }) => isAlive(pid))).toEqual([]))
}

async function runsInDsh(w: Workspace) {
  const dsh = new Dsh(w)
  const add = [join(DSH_MODULES, '.bin/dsh'), 'plugin', '--profile', 'headless', 'add', w.path(TARBALL)]
  const added = await w.run(add, { env: { ...dsh.env, npm_config_offline: 'true' } })
  expect(added.code, added.stderr).toBe(0)
  dsh.configure([everything])
  const { code, stderr, results } = await dsh.run([
    ['mcp', { tool: 'everything__get-sum', args: { a: 20, b: 22 } }],
  ])
  expect({ code, stderr, results }).toEqual({ code: 0, stderr: '', results: [SUM] })
}
