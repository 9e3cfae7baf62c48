import { execFileSync } from 'node:child_process'
import { openGateway } from 'lazy-mcp-gateway/library'
import { entryFor } from '../real/host.ts'
import { type Answer, expectSameForModel, expectSameThroughEachProgram } from '../real/same.ts'
import type { Call } from '../real/servers.ts'
import type { Step } from '../support/dsh.ts'
import { test } from '../support/dsh-test.ts'
import { startHub } from '../support/hub.ts'
import { LAZY_MCP } from '../support/paths.ts'
import { MODERN_META, type Peer, textOf } from '../support/peer.ts'
import { processTree } from '../support/processes.ts'
import { eventually, expect } from '../support/test.ts'
import type { Workspace } from '../support/workspace.ts'
import { startIndex } from './package-index.ts'
import { SERVERS } from './servers.ts'

test.concurrent.for(Object.keys(SERVERS))(
  '%s is the same in every mode, and leaves no process',
  async (name, { w, dsh }) => {
    await startIndex(w)
    w.env.FASTMCP_CHECK_FOR_UPDATES = 'off'
    const server = await SERVERS[name](w)
    const { works = [], fails } = server
    const calls = [...works, ...fails]
    const command = ['uvx', ...server.args]
    const entry = entryFor(name, command, { cwd: w.folder })
    const inputs = calls.map(([tool, args]) => ({ tool: `${name}__${tool}`, args }))
    // No uv and no shell stands between us and the server.
    const expectAwake = (pid: number) =>
      expect(new Set(serverProcesses(w).map(({ parent }) => parent))).toEqual(new Set([pid]))

    const direct = await expectSameThroughEachProgram(w, name, command, server, expectAwake)
    if (!server.isLegacy) await expectSameInModernEra(w, name, command, calls)
    expect(serverProcesses(w)).toEqual([])

    const library = await openGateway({ config: { servers: [entry] }, env: w.env, cacheFolder: w.cache })
    w.onDispose(() => library.close())
    const viaLibrary: Answer[] = []
    for (const input of inputs) viaLibrary.push({ result: await library.call(input) })
    expectSameForModel(viaLibrary, direct, works.length)
    expectAwake(process.pid)
    await library.close()
    expect(serverProcesses(w)).toEqual([])

    dsh.configure([entry])
    const lookAround: Step = () => {
      expectAwake(dsh.pid)
      return []
    }
    const { results } = await dsh.run([...inputs.map((input): Step => ['mcp', input]), lookAround], {
      ...w.env,
      PATH: `${w.env.PATH}:${dsh.env.PATH}`,
    })
    const texts = direct.map(({ result, error }) => error?.message ?? textOf(result))
    expect(results).toEqual(
      texts.map((text, at) => (at < works.length ? text : expect.stringContaining(text))),
    )
    await eventually(() => expect(serverProcesses(w)).toEqual([]))
  },
)

test.for(['wrapper', 'server'])('nothing is left after SIGKILL of the %s', async (victim, { w }) => {
  await startIndex(w)
  const { args, works = [] } = await SERVERS.git(w)
  const wrapper = w.peer([...LAZY_MCP, '--', 'uvx', ...args])
  await wrapper.initialize()
  await wrapper.call(...works.at(-1)!)
  const [{ pid: server }] = serverProcesses(w)
  const tree = processTree(server)
  expect(tree[0].command).toContain('mcp-server-git')
  process.kill(victim === 'wrapper' ? wrapper.pid : server, 'SIGKILL')
  await eventually(() => expect(tree.flatMap(({ pid }) => processTree(pid))).toEqual([]))
})

async function expectSameInModernEra(w: Workspace, name: string, command: string[], calls: Call[]) {
  const converse = async (
    request: (method: string, params: object) => Promise<Answer>,
    asleep?: () => void,
  ) => {
    const answers = [await request('server/discover', {}), await request('tools/list', {})]
    asleep?.()
    for (const [name, args] of calls) answers.push(await request('tools/call', { name, arguments: args }))
    return answers.map(({ result, error }) => ({ result, error }))
  }
  const over = (peer: Peer) => (method: string, params: object) =>
    peer.request(method, { ...params, _meta: MODERN_META })

  const server = w.peer(command)
  const direct = await converse(over(server))
  expect(direct[0].result.supportedVersions).toContain('2026-07-28')
  server.child.stdout.removeAllListeners('data')
  await server.close()

  for (const state of ['first run', 'asleep']) {
    const wrapper = w.peer([...LAZY_MCP, '--', ...command])
    const isAsleep = () => expect(processTree(wrapper.pid).length === 1).toBe(state === 'asleep')
    expect(await converse(over(wrapper), isAsleep), state).toEqual(direct)
    await wrapper.close()
  }

  // Otherwise a server of both eras is kept to sessions, so that clients share no state.
  const hub = await startHub(w, [entryFor(name, command, { stateless: true })])
  const client = hub.client(name)
  expect(await converse(async (method, params) => (await client.modern(method, params)).answer)).toEqual(
    direct,
  )
  hub.process.child.kill()
  await hub.process.exited
}

/** Each server runs from uv's cache in the workspace, whoever its parent is by now. */
function serverProcesses(w: Workspace) {
  const rows = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,command='], { encoding: 'utf8' }).split(
    '\n',
  )
  return rows
    .filter((row) => row.includes(w.path('home/.cache/uv')))
    .map((row) => row.trim().split(/\s+/, 2).map(Number))
    .map(([pid, parent]) => ({ pid, parent }))
}
