import { startHub } from '../support/hub.ts'
import { LAZY_MCP } from '../support/paths.ts'
import { textOf } from '../support/peer.ts'
import { processTree } from '../support/processes.ts'
import { expect, test } from '../support/test.ts'
import { entryFor, OFFLINE, published } from './host.ts'
import { type Call, SERVERS } from './servers.ts'

interface Client {
  request(method: string, params?: object): Promise<any>
}

test.for(Object.keys(SERVERS))('%s is the same through every face', async (name, { w }) => {
  const { bin, args = [], works = [], fails } = SERVERS[name]
  const command = published(bin, ...args)
  const calls = [...works, ...fails]
  w.write('files/note.txt', '')
  Object.assign(w.env, OFFLINE, { MEMORY_FILE_PATH: w.path('memory.jsonl') })

  const server = w.peer(command)
  const greeting = (await server.initialize()).result
  const tools = await toolsOf(server)
  const answers = await answersOf(server, calls)
  await server.close()
  expect(tools.map((tool) => tool.name)).toEqual(expect.arrayContaining(calls.map(([tool]) => tool)))
  for (const { result } of answers.slice(0, works.length)) expect(result.isError).toBeFalsy()

  for (const state of ['first run', 'asleep']) {
    const wrapper = w.peer([...LAZY_MCP, '--', ...command])
    expect((await wrapper.initialize()).result, state).toMatchObject(greeting)
    expect(await toolsOf(wrapper), state).toEqual(tools)
    if (state === 'asleep') expect(processTree(wrapper.pid)).toHaveLength(1)
    expect(await answersOf(wrapper, calls), state).toEqual(answers)
    await wrapper.close()
  }

  const config = [entryFor(name, command, { directTools: true })]
  const gateway = await w.serve(config)
  const throughTool = calls.map(([tool, args]): Call => ['mcp', { tool: `${name}__${tool}`, args }])
  const viaGateway = await answersOf(gateway, throughTool)
  expect(viaGateway.slice(0, works.length)).toEqual(answers.slice(0, works.length))
  // The gateway turns a protocol error into a result that a model can read, and may add the signature.
  for (const [at, { result, error }] of [...answers.entries()].slice(works.length)) {
    expect(textOf(viaGateway[at].result)).toContain(error?.message ?? textOf(result))
    expect(viaGateway[at].result.isError).toBe(error ? true : result.isError)
  }
  const promoted = (await toolsOf(gateway)).filter((tool) => tool.name !== 'mcp')
  expect(promoted.map(forModel)).toEqual(
    tools.map((tool) => forModel({ ...tool, name: `${name}__${tool.name}` })),
  )
  await gateway.close()

  const hub = await (await startHub(w, config)).client(name).open()
  expect(await toolsOf(hub)).toEqual(tools)
  expect(await answersOf(hub, calls)).toEqual(answers)
})

async function toolsOf(client: Client): Promise<any[]> {
  const { tools } = (await client.request('tools/list')).result
  return tools.toSorted((a, b) => a.name.localeCompare(b.name))
}

async function answersOf(client: Client, calls: Call[]) {
  const answers = []
  for (const [name, args] of calls) {
    const { result, error } = await client.request('tools/call', { name, arguments: args })
    answers.push({ result, error })
  }
  return answers
}

function forModel({ name, description, inputSchema, annotations }) {
  return { name, description, inputSchema, annotations }
}
