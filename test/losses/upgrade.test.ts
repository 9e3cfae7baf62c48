import { cpSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { HttpClient, TOKEN } from '../support/hub.ts'
import { ROOT } from '../support/paths.ts'
import { textOf } from '../support/peer.ts'
import { isAlive, processTree } from '../support/processes.ts'
import { eventually, expect, test } from '../support/test.ts'
import type { Workspace } from '../support/workspace.ts'

const RESTART = 'lazy-mcp was upgraded or removed while it was running. Restart'

/** Starts an installed copy, which the test then takes away. */
function installed(w: Workspace, args: string[]) {
  for (const name of ['dist', 'package.json'])
    cpSync(join(ROOT, name), w.path('install', name), { recursive: true })
  const peer = w.peer([process.execPath, w.path('install/dist/lazy-mcp.cjs'), ...args], {
    env: { LAZY_MCP_TOKEN: TOKEN },
  })
  return { peer, remove: () => rmSync(w.path('install'), { recursive: true }) }
}

test('all that is loaded after the start is named by its content, so two builds cannot mix', () => {
  const chunks = readdirSync(join(ROOT, 'dist/chunks'))
  expect(chunks.filter((name) => !/-[0-9A-Z]{8}\.(?:js|js\.map|sh)$/.test(name))).toEqual([])
  const entries = readdirSync(join(ROOT, 'dist')).filter((name) => /\.c?js$/.test(name))
  const imported = [...entries, ...chunks.map((name) => `chunks/${name}`)].flatMap((name) =>
    [...readFileSync(join(ROOT, 'dist', name), 'utf8').matchAll(/(?:import\(|from ?)"(\.\.?\/[^"]+)"/g)].map(
      ([, path]) => path,
    ),
  )
  expect(imported.length).toBeGreaterThan(50)
  expect(imported.filter((path) => !chunks.includes(path.replace(/^\.\/(?:chunks\/)?/, '')))).toEqual([])
})

test('a dormant wrapper still wakes its server, and its watchdog still ends it', async ({ w }) => {
  const args = ['--', ...w.scriptedCommand('s', { stubborn: true })]
  const first = installed(w, args).peer
  await first.initialize()
  await first.toolNames()
  await first.close()
  const { peer, remove } = installed(w, args)
  await peer.initialize()
  remove()
  expect(w.starts('s')).toHaveLength(1)
  expect(textOf(await peer.call('echo'))).toBe('{}')
  const tree = processTree(peer.pid)
  peer.child.kill('SIGKILL')
  await eventually(() => expect(tree.filter(({ pid }) => isAlive(pid))).toEqual([]))
})

test('serve answers every action with a result or with the advice to restart, and exits at EOF', async ({
  w,
}) => {
  const remote = { serverName: 'r', url: 'http://127.0.0.1:9/mcp' }
  const { peer, remove } = installed(w, [
    'serve',
    '--config',
    w.config([w.scripted('s', { stubborn: true }), remote]),
  ])
  await peer.initialize()
  remove()
  for (const input of [
    { search: 'echo' },
    { describe: 's__echo' },
    { connect: 'r' },
    { prompt: 's__p' },
    { resource: 'x://y' },
  ])
    expect(await peer.ask(input)).toContain(RESTART)
  expect(await peer.ask({ tool: 's__echo' })).toMatch(new RegExp(`^{}$|${RESTART}`))
  expect((await peer.request('resources/list')).result).toEqual({ resources: [] })
  expect(await peer.close()).toEqual([0, null])
  expect(w.starts('s').filter(isAlive)).toEqual([])
})

test('the hub goes on with /mcp/SERVER, and says to restart for the rest', async ({ w }) => {
  const { peer, remove } = installed(w, ['serve', '--http', '0', '--config', w.config([w.scripted('s')])])
  const url = await eventually(() => /listening on (\S+)/.exec(peer.stderr)![1])
  remove()
  expect((await new HttpClient(url).initialize()).answer.error.message).toContain(RESTART)
  expect(await (await fetch(url.replace('/mcp', '/ui'))).text()).toContain(RESTART)
  expect(await (await new HttpClient(`${url}/s`).open()).call('echo')).toBe('{}')
  peer.child.kill()
  await peer.exited
  expect(w.starts('s').filter(isAlive)).toEqual([])
})
