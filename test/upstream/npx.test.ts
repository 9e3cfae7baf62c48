import { appendFileSync, existsSync, readdirSync, rmSync, symlinkSync } from 'node:fs'
import { fixture, LAZY_MCP } from '../support/paths.ts'
import { textOf } from '../support/peer.ts'
import { processTree } from '../support/processes.ts'
import { startRegistry } from '../support/registry.ts'
import { expect, test } from '../support/test.ts'
import type { RunOptions, Workspace } from '../support/workspace.ts'

const NAME = '@example/server'
const ODD_ARGS = ['a b', '$HOME', "it's", '--yes', '']
const source = (mark: string) =>
  `process.env.MARK = '${mark}'\nawait import('${fixture('scripted-server.js')}')`
const npxArgs = (w: Workspace, spec: string) => ['-y', spec, w.scriptedCommand('s')[2], ...ODD_ARGS]

async function published(w: Workspace, fields = {}) {
  const registry = await startRegistry(w, NAME)
  registry.publish('1.0.0', source('1.0.0'), fields)
  return registry
}

/** Wraps npx, makes one call, and tells which copy answered and whether npm was running beside it. */
async function launch(w: Workspace, spec: string, options?: RunOptions) {
  const peer = w.peer([...LAZY_MCP, '--', 'npx', ...npxArgs(w, spec)], options)
  await peer.initialize()
  const { value, args } = JSON.parse(textOf(await peer.call('env', { name: 'MARK' })))
  const hasNpm = processTree(peer.pid).some(({ command }) => command.startsWith('npm'))
  await peer.close()
  expect(args).toEqual(ODD_ARGS)
  return { mark: value, hasNpm }
}

test('a pinned version is installed by npx once, and then starts without it', async ({ w }) => {
  const registry = await published(w, {
    scripts: { postinstall: `echo noise; touch ${w.path('installed')}` },
  })
  expect(await launch(w, `${NAME}@1.0.0`)).toEqual({ mark: '1.0.0', hasNpm: false })
  expect([existsSync(w.path('installed')), w.starts('s').length]).toEqual([true, 1])
  registry.requests = 0
  expect(await launch(w, `${NAME}@1.0.0`)).toEqual({ mark: '1.0.0', hasNpm: false })
  expect(registry.requests).toBe(0)
  expect(readdirSync(w.path('tmp')).filter((name) => name.startsWith('lazy-mcp'))).toEqual([])
})

test("a project's or a global copy wins, as with npx", async ({ w }) => {
  await published(w)
  await launch(w, `${NAME}@1.0.0`)
  const install = (modules: string, bins: string, mark: string) => {
    w.write(`${modules}/${NAME}/package.json`, {
      name: NAME,
      version: '1.0.0',
      bin: { 'the-bin': 'bin.mjs' },
    })
    w.write(`${bins}/.keep`, '')
    symlinkSync(
      w.write(`${modules}/${NAME}/bin.mjs`, `#!/usr/bin/env node\n${source(mark)}`, 0o755),
      w.path(bins, 'the-bin'),
    )
  }
  install('project/node_modules', 'project/node_modules/.bin', 'project')
  expect(await launch(w, `${NAME}@1.0.0`, { cwd: w.path('project') })).toEqual({
    mark: 'project',
    hasNpm: false,
  })
  install('home/global/lib/node_modules', 'home/global/bin', 'global')
  appendFileSync(w.path('home/.npmrc'), 'prefix=~/global\n')
  expect(await launch(w, `${NAME}@1.0.0`)).toEqual({ mark: 'global', hasNpm: false })
})

test('inside a workspace, the server starts in the directory that npx gives it', async ({ w }) => {
  await published(w)
  w.write('repo/package.json', { workspaces: ['app'] })
  w.write('repo/app/package.json', { name: 'app' })
  w.write('repo/app/src/file', '')
  const directoryUnder = async (...wrapper: string[]) => {
    const peer = w.peer([...wrapper, 'npx', ...npxArgs(w, `${NAME}@1.0.0`)], { cwd: w.path('repo/app/src') })
    await peer.initialize()
    const { cwd } = JSON.parse(textOf(await peer.call('env', { name: 'MARK' })))
    await peer.close()
    return cwd
  }
  expect([await directoryUnder(), await directoryUnder(...LAZY_MCP, '--')]).toEqual(
    Array(2).fill(w.path('repo/app')),
  )
})

test('a damaged install goes back to npx, and settings that we do not copy run as written', async ({ w }) => {
  await published(w)
  await launch(w, `${NAME}@1.0.0`)
  rmSync(w.path('home/.npm/_npx', readdirSync(w.path('home/.npm/_npx'))[0], 'node_modules'), {
    recursive: true,
  })
  expect(await launch(w, `${NAME}@1.0.0`)).toEqual({ mark: '1.0.0', hasNpm: false })
  expect(await launch(w, `${NAME}@1.0.0`, { env: { npm_config_node_options: '--no-warnings' } })).toEqual({
    mark: '1.0.0',
    hasNpm: true,
  })
})

test.for([NAME, `${NAME}@latest`, `${NAME}@^1.0.0`])(
  'for %s, npx decides at the first start and at connect',
  async (spec, { w }) => {
    const registry = await published(w)
    const peer = await w.serve([{ serverName: 's', command: 'npx', args: npxArgs(w, spec), stateless: true }])
    const markThenCrash = async () => {
      const { value } = JSON.parse(await peer.ask({ tool: 's__env', args: { name: 'MARK' } }))
      expect(processTree(peer.pid).filter(({ command }) => command.startsWith('npm'))).toEqual([])
      await peer.ask({ tool: 's__crash' })
      return value
    }
    expect(await markThenCrash()).toBe('1.0.0')
    registry.publish('1.1.0', source('1.1.0'))
    registry.requests = 0
    expect([await markThenCrash(), registry.requests]).toEqual(['1.0.0', 0])
    await peer.ask({ connect: 's' })
    expect(await markThenCrash()).toBe('1.1.0')
    registry.publish('1.2.0', source('1.2.0'))
    expect((await launch(w, spec)).mark).toBe('1.2.0')
  },
)

test("the shell that waits for npx's choice leaves the server's variables alone", async ({ w }) => {
  await published(w)
  const env = { program: 'kept', folder: 'kept', shell: 'kept', skip: 'kept' }
  const peer = w.peer([...LAZY_MCP, '--', 'npx', ...npxArgs(w, NAME)], { env })
  await peer.initialize()
  for (const name of Object.keys(env))
    expect(JSON.parse(textOf(await peer.call('env', { name }))).value, name).toBe('kept')
})

test("npx's own failure is reported, and an npx that is not npm's runs once, as written", async ({ w }) => {
  await published(w)
  const peer = await w.serve([{ serverName: 's', command: 'npx', args: npxArgs(w, `${NAME}@9.9.9`) }])
  expect(await peer.ask({ connect: 's' })).toMatch(/exited with code 1.*No matching version/s)
  w.write(
    'bin/npx',
    `#!/bin/sh\nshift 2\nMARK=other exec node ${fixture('scripted-server.js')} "$@"\n`,
    0o755,
  )
  expect((await launch(w, NAME, { env: { PATH: `${w.path('bin')}:${w.env.PATH}` } })).mark).toBe('other')
  expect(w.starts('s')).toHaveLength(1)
})
