import { startHub } from '../support/hub.ts'
import { LAZY_MCP } from '../support/paths.ts'
import { type Peer, textOf } from '../support/peer.ts'
import { isAlive, processTree } from '../support/processes.ts'
import { expect } from '../support/test.ts'
import type { Workspace } from '../support/workspace.ts'
import { entryFor } from './host.ts'
import type { Call, Calls } from './servers.ts'

interface Client {
  request(method: string, params?: object): Promise<any>
}

export interface Answer {
  result?: any
  error?: { message: string }
}

/**
 * Connects to a server directly, and then through the wrapper, the gateway and both endpoints of the hub.
 * `whileAwake` gets each of our processes once it has made the calls. Returns the direct answers.
 */
export async function expectSameThroughEachProgram(
  w: Workspace,
  name: string,
  command: string[],
  { works = [], fails }: Calls,
  whileAwake: (pid: number) => void = () => {},
): Promise<Answer[]> {
  const calls = [...works, ...fails]
  const finish = async (peer: Peer, stop: () => unknown = () => peer.close()) => {
    whileAwake(peer.pid)
    const tree = processTree(peer.pid)
    await Promise.all([stop(), peer.exited])
    expect(tree.filter(({ pid }) => isAlive(pid))).toEqual([])
  }

  const server = w.peer(command)
  const greeting = (await server.initialize()).result
  const tools = await toolsOf(server)
  const answers = await answersOf(server, calls)
  // Some servers write what they have buffered for a terminal as they exit.
  server.child.stdout.removeAllListeners('data')
  await server.close()
  expect(tools.map((tool) => tool.name)).toEqual(expect.arrayContaining(calls.map(([tool]) => tool)))
  for (const { result } of answers.slice(0, works.length)) expect(result.isError, textOf(result)).toBeFalsy()

  for (const state of ['first run', 'asleep']) {
    const wrapper = w.peer([...LAZY_MCP, '--', ...command])
    expect((await wrapper.initialize()).result, state).toMatchObject(greeting)
    expect(await toolsOf(wrapper), state).toEqual(tools)
    if (state === 'asleep') expect(processTree(wrapper.pid)).toHaveLength(1)
    expect(await answersOf(wrapper, calls), state).toEqual(answers)
    await finish(wrapper)
  }

  const config = [entryFor(name, command, { directTools: true })]
  const throughTool = calls.map(([tool, args]): Call => ['mcp', { tool: `${name}__${tool}`, args }])
  const gateway = await w.serve(config)
  expectSameForModel(await answersOf(gateway, throughTool), answers, works.length)
  const promoted = (await toolsOf(gateway)).filter((tool) => tool.name !== 'mcp')
  expect(promoted.map(forModel)).toEqual(
    tools.map((tool) => forModel({ ...tool, name: `${name}__${tool.name}` })),
  )
  await finish(gateway)

  const hub = await startHub(w, config)
  const own = await hub.client(name).open()
  expect(await toolsOf(own)).toEqual(tools)
  expect(await answersOf(own, calls)).toEqual(answers)
  expectSameForModel(await answersOf(await hub.client().open(), throughTool), answers, works.length)
  await finish(hub.process, () => hub.process.child.kill())
  return answers
}

/** The gateway turns a protocol error into a result that a model can read, and may add the signature. */
export function expectSameForModel(ours: Answer[], direct: Answer[], working: number) {
  expect(ours.slice(0, working)).toEqual(direct.slice(0, working))
  for (const [at, { result, error }] of [...direct.entries()].slice(working)) {
    expect(textOf(ours[at].result)).toContain(error?.message ?? textOf(result))
    expect(Boolean(ours[at].result.isError)).toBe(Boolean(error ?? result.isError))
  }
}

async function toolsOf(client: Client): Promise<any[]> {
  const { tools } = (await client.request('tools/list')).result
  return tools.toSorted((a, b) => a.name.localeCompare(b.name))
}

async function answersOf(client: Client, calls: Call[]) {
  const answers: Answer[] = []
  for (const [name, args] of calls) {
    const { result, error } = await client.request('tools/call', { name, arguments: args })
    answers.push({ result, error })
  }
  return answers
}

function forModel({ name, description, inputSchema, annotations }) {
  return { name, description, inputSchema, annotations }
}
