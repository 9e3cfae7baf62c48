import { appendFileSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import which from 'which'
import { UV_BIN } from '../../scripts/python.js'
import { fixture, LAZY_MCP } from '../support/paths.ts'
import { isAlive, processTree } from '../support/processes.ts'
import { eventually, expect, test } from '../support/test.ts'
import type { RunOptions, Workspace } from '../support/workspace.ts'
import { startIndex, uvBelow } from './package-index.ts'

const ODD_ARGS = ['a b', '$HOME', "it's", '--from', '--', '--no-cache', '']
/** A shell sets these for itself, and uv's own scripts go through one. */
const NOT_FROM_UV = /^(?:PWD|OLDPWD|SHLVL|_)$/

/** Writes down how it was started, and then becomes the scripted server. */
const serverSource = (w: Workspace, version: string) => `
import json, os, sys, the_library
def main():
    start = dict(versions='${version} ' + the_library.VERSION, argv=sys.argv, cwd=os.getcwd(), env=dict(os.environ))
    with open('${w.path('start.json')}', 'w') as file: json.dump(start, file)
    os.execv('${process.execPath}', ['node', '${fixture('scripted-server.js')}', sys.argv[1]])
`

async function published(w: Workspace) {
  const index = await startIndex(w)
  const releaseLibrary = (version: string) =>
    index.publish('the-library', version, { source: `VERSION = '${version}'` })
  const releaseServer = (version: string) =>
    index.publish('the-server', version, { source: serverSource(w, version), requires: ['the-library'] })
  releaseLibrary('1.0')
  return { index, releaseLibrary, releaseServer, wheel: releaseServer('1.0') }
}

const withServerArgs = (w: Workspace, line: string) => [
  ...line.split(' '),
  w.scriptedCommand('s')[2],
  ...ODD_ARGS,
]

function lastStart(w: Workspace) {
  const start = JSON.parse(readFileSync(w.path('start.json'), 'utf8'))
  const env = Object.fromEntries(Object.entries(start.env).filter(([name]) => !NOT_FROM_UV.test(name)))
  return { ...start, env }
}

/** Makes one call, and tells how the server was started and whether uv was running beside it. */
async function launch(w: Workspace, command: string[], options?: RunOptions) {
  const peer = w.peer(command, options)
  await peer.initialize()
  await peer.call('echo')
  const hasUv = uvBelow(peer.pid).length > 0
  await peer.close()
  return { ...lastStart(w), hasUv }
}

const wrapped = (w: Workspace, line: string, options?: RunOptions) =>
  launch(w, [...LAZY_MCP, '--', ...withServerArgs(w, line)], options)

/** A gateway over one entry. `wake` starts its server, notes how, and ends it. */
async function serve(w: Workspace, line: string, options?: RunOptions) {
  const [command, ...args] = withServerArgs(w, line)
  const peer = await w.serve([{ serverName: 's', command, args, stateless: true }], options)
  const wake = async () => {
    expect((await peer.mcp({ tool: 's__echo' })).isError).toBeUndefined()
    const hasUv = uvBelow(peer.pid).length > 0
    await peer.ask({ tool: 's__crash' })
    return { ...lastStart(w), hasUv }
  }
  return { peer, wake }
}

test.for([
  'uvx the-server',
  'uvx the-server@1.0',
  'uvx the-server==1.0',
  'uvx the-server[extra]>=1',
  'uvx --from the-server@1.0 the-server',
  'uvx -q --from=the-server --with the-library<2 the-server',
  'uvx -qw the-library==1.0 --isolated the-server',
  'uvx --cache-dir relative the-server',
  'uv tool run the-server@1.0',
])('%s starts just as uv starts it, and later wakes ask the index nothing', async (line, { w }) => {
  const { index, releaseLibrary, releaseServer } = await published(w)
  releaseLibrary('2.0')
  releaseServer('2.0')
  const options = { env: { program: 'kept', path: 'kept', UV: 'replaced', LANG: 'C' } }
  const direct = await launch(w, withServerArgs(w, line), options)
  expect([direct.hasUv, direct.argv.slice(2)]).toEqual([true, ODD_ARGS])

  const { wake } = await serve(w, line, options)
  expect(await wake()).toEqual({ ...direct, hasUv: false })
  index.requests = 0
  expect(await wake()).toEqual({ ...direct, hasUv: false })
  expect(index.requests).toBe(0)
  expect(readdirSync(w.path('tmp')).filter((name) => name.startsWith('lazy-mcp'))).toEqual([])
})

test.for([
  ['uvx the-server@1.0', '1.0'],
  ['uvx the-server@latest', '3.0'],
])('for %s, uv decides at the first start and at connect', async ([line, version], { w }) => {
  const { releaseLibrary, releaseServer } = await published(w)
  const { peer, wake } = await serve(w, line)
  expect((await wake()).versions).toBe('1.0 1.0')
  releaseServer('3.0')
  releaseLibrary('1.1')
  expect((await wake()).versions).toBe('1.0 1.0')
  await peer.ask({ connect: 's' })
  expect((await wake()).versions).toBe(`${version} 1.1`)
  releaseLibrary('1.2')
  expect(await wrapped(w, line)).toMatchObject({ versions: `${version} 1.2`, hasUv: false })
})

test.for([
  'uvx --refresh the-server',
  'uvx --from WHEEL the-server',
  'uvx --with-requirements more.txt the-server',
  'uvx --directory home the-server',
])('for %s, uv decides at every start', async (written, { w }) => {
  const { wheel, releaseLibrary } = await published(w)
  w.write('more.txt', 'the-library')
  const line = written.replace('WHEEL', wheel)
  const { cwd } = await launch(w, withServerArgs(w, line))
  const { wake } = await serve(w, line)
  expect(await wake()).toMatchObject({ versions: '1.0 1.0', cwd, hasUv: false })
  releaseLibrary('1.1')
  expect(await wake()).toMatchObject({ versions: '1.0 1.1', cwd, hasUv: false })
})

test('an installed tool wins as with uvx, and not once it is upgraded past the pin', async ({ w }) => {
  const { releaseServer } = await published(w)
  await w.run(['uv', 'tool', 'install', 'the-server'])
  const direct = await launch(w, withServerArgs(w, 'uvx the-server@1.0'))
  expect(direct.argv[0]).toContain('/uv/tools/the-server/')
  const { wake } = await serve(w, 'uvx the-server@1.0')
  expect(await wake()).toEqual({ ...direct, hasUv: false })
  releaseServer('2.0')
  expect((await w.run(['uv', 'tool', 'upgrade', 'the-server'])).stderr).toContain('2.0')
  expect(await wake()).toMatchObject({ versions: '1.0 1.0', hasUv: false })
})

test.for(['with', 'without'])(
  "%s flock, a running server keeps uv's cache from being cleaned, and a sleeping one does not",
  async (kind, { w }) => {
    await published(w)
    if (kind === 'without') {
      w.write('bin/.keep', '')
      for (const name of ['dirname', 'realpath', 'ps']) symlinkSync(which.sync(name), w.path('bin', name))
    }
    const env = kind === 'without' ? { PATH: `${UV_BIN}:${w.path('bin')}` } : {}
    const { peer, wake } = await serve(w, 'uvx the-server@1.0', { env })
    const uvCache = (action: string) => w.run(['uv', 'cache', action], { env: { UV_LOCK_TIMEOUT: '1' } })

    for (const action of ['prune', 'clean']) {
      // One start follows uv's decision, and the other reuses it.
      if (action === 'clean') await wake()
      await peer.ask({ tool: 's__echo' })
      const [program] = lastStart(w).argv
      expect(uvBelow(peer.pid)).toEqual([])
      expect((await uvCache(action)).stderr).toContain('in-use')
      expect(existsSync(program)).toBe(true)
      await peer.ask({ tool: 's__crash' })
      expect((await uvCache(action)).code).toBe(0)
      expect(existsSync(program)).toBe(false)
    }
    expect(await wake()).toMatchObject({ versions: '1.0 1.0', hasUv: false })
  },
)

test('a wake that meets a cleaning of the cache waits for it, and then goes through uv', async ({ w }) => {
  await published(w)
  const { peer, wake } = await serve(w, 'uvx the-server@1.0')
  const environment = join((await wake()).argv[0], '../..')
  const lock = w.path('home/.cache/uv/.lock')
  const cleaner = w.peer(['flock', lock, 'sh', '-c', 'echo locked >&2; read line; rm -r "$0"', environment])
  await eventually(() => expect(cleaner.stderr).toContain('locked'))
  const waking = wake()
  await eventually(() => expect(processTree(peer.pid).map(({ command }) => command)).toContain('flock -s 9'))
  await cleaner.close()
  expect(await waking).toMatchObject({ versions: '1.0 1.0', hasUv: true })
})

test.for<[string, string, NodeJS.ProcessEnv?]>([
  ['an env file', 'uvx --env-file vars.env the-server'],
  ['an env file that a variable names', 'uvx the-server', { UV_ENV_FILE: 'vars.env' }],
  ['a variable that a shell may drop', 'uvx the-server', { MARK: 'set', 'odd-name': '1' }],
  ['a script in front of uvx', './scripts/uvx the-server'],
  ['a shim that is a link to another program', './shims/uvx MARK=set uvx the-server'],
  ['an option that we do not know', 'uvx --no-sources the-server', { MARK: 'set' }],
  ['no cache', 'uvx --no-cache the-server', { MARK: 'set' }],
  ['no cache, by a variable', 'uvx the-server', { MARK: 'set', UV_NO_CACHE: '1' }],
  ['env before it', 'env MARK=set uvx the-server'],
])('with %s, uvx runs as written', async ([, line, env], { w }) => {
  await published(w)
  w.write('vars.env', 'MARK=set\n')
  w.write('scripts/uvx', '#!/bin/sh\nMARK=set exec uvx "$@"\n', 0o755)
  w.write('shims/.keep', '')
  symlinkSync(which.sync('env'), w.path('shims/uvx'))
  expect(await wrapped(w, line, { env })).toMatchObject({ env: { MARK: 'set' }, hasUv: true })
  expect(w.starts('s')).toHaveLength(1)
})

test('a choice that does not outlive uv, or is not in its environment, runs once, as written', async ({
  w,
}) => {
  await published(w)
  w.write('bin/outside', '#!/bin/sh\nexec the-server "$@"\n', 0o755)
  const env = { PATH: `${w.path('bin')}:${w.env.PATH}` }
  expect((await wrapped(w, 'uvx --from the-server outside', { env })).hasUv).toBe(true)
  appendFileSync(w.path('home/.config/uv/uv.toml'), 'no-cache = true\n')
  expect((await wrapped(w, 'uvx the-server')).hasUv).toBe(true)
  expect(w.starts('s')).toHaveLength(2)
})

test("uv's own failures are reported", async ({ w }) => {
  const { index } = await published(w)
  const { peer } = await serve(w, 'uvx the-server@9.9')
  expect(await peer.ask({ connect: 's' })).toMatch(/exited with code 1.*no version of the-server==9\.9/s)
  index.publish('the-bundle', '1.0', { source: '' })
  const other = await serve(w, 'uvx --from the-bundle missing')
  expect(await other.peer.ask({ connect: 's' })).toMatch(/exited with code 1.*`missing` is not provided/s)
})

test('nothing is left when we are killed while uv decides', async ({ w }) => {
  const { index } = await published(w)
  index.latencyMs = 20_000
  const peer = w.peer([...LAZY_MCP, '--', ...withServerArgs(w, 'uvx the-server')])
  void peer.initialize()
  await eventually(() => expect(index.requests).toBeGreaterThan(0))
  const tree = processTree(peer.pid)
  expect(uvBelow(peer.pid)).toHaveLength(1)
  peer.child.kill('SIGKILL')
  await eventually(() => expect(tree.filter(({ pid }) => isAlive(pid))).toEqual([]))
  expect(w.starts('s')).toEqual([])
})

test("measure counts uv in a native client's figures, and not in ours", async ({ w }) => {
  await published(w)
  const [command, ...args] = withServerArgs(w, 'uvx the-server@1.0')
  const config = w.config([{ serverName: 's', command, args, lifecycle: 'eager' }])
  const [{ native, lazy }] = JSON.parse(
    (await w.cli(['measure', '--json', '--config', config])).stdout,
  ).servers
  expect(native.memoryBytes).toBeGreaterThan(lazy.memoryBytes + 10 * 2 ** 20)
})

test('a version that fails to start is not kept, so its mended successor runs', async ({ w }) => {
  const { index, releaseServer } = await published(w)
  index.publish('the-server', '2.0', { source: 'raise SystemExit("broken")' })
  const [command, ...args] = withServerArgs(w, 'uvx the-server@latest')
  const peer = w.peer([...LAZY_MCP, '--', command, ...args])
  expect((await peer.initialize()).error.message).toContain('broken')
  releaseServer('3.0')
  expect(await peer.initialize()).toHaveProperty('result')
  expect(lastStart(w).versions).toBe('3.0 1.0')
})
