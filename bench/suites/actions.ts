import { formatTable } from '../../src/cli/table.ts'
import { DSH_NODE, Dsh, installIntoDsh, type ToolCall } from '../../test/support/dsh.ts'
import { type HttpClient, startHub } from '../../test/support/hub.ts'
import { realEntry, realServer } from '../../test/support/paths.ts'
import type { Peer } from '../../test/support/peer.ts'
import type { Workspace } from '../../test/support/workspace.ts'
import { inWorkspace, median, race, timed } from '../measure.ts'

type Ask = (input: object) => Promise<string>
type Times = Record<string, number>
/** Its name, its input given the last cut text's, and what its answer must hold. */
type Action = [name: string, input: (readOn: object) => object, expected: string]

const ROUNDS = 201
const LONG_ROUNDS = 15
const BASELINE = 'Baseline: echo, direct'
const LONG = 'call, 1 MB result'
const LONG_BASELINE = 'Baseline: 1 MB, direct'
const ECHO = { message: 'hi' }
const WORDS = 'invoice branch pod table ticket page photo route playlist contact sensor order'.split(' ')
const ACTIONS: Action[] = [
  ['status', () => ({}), 'everything: running'],
  ['search', () => ({ search: 'look up the history of an invoice' }), 'get_invoice'],
  ['search, regex', () => ({ search: '^get_pod', regex: true }), 'get_pod'],
  ['search, one server', () => ({ search: '', server: 's1' }), 's1__get_'],
  ['search, resources', () => ({ search: 'playlist', only: 'resources' }), 'db://playlist'],
  ['describe', () => ({ describe: 'get-sum' }), 'everything__get-sum'],
  ['instructions', () => ({ instructions: 's1' }), 'Ask by id'],
  ['connect, running', () => ({ connect: 'everything' }), 'is running'],
  ['call', () => ({ tool: 'everything__echo', args: ECHO }), 'Echo: hi'],
  ['call, bare name', () => ({ tool: 'echo', args: ECHO }), 'Echo: hi'],
  ['call, misspelt', () => ({ tool: 'ecko', args: ECHO }), 'everything__echo'],
  ['resource', () => ({ resource: 'demo://resource/dynamic/text/1' }), 'Resource 1'],
  ['prompt', () => ({ prompt: 'simple-prompt' }), 'simple prompt'],
]

/** Every action of the `mcp` tool through every host, warm, at the usual size and at ten times that. */
export default async function benchActions() {
  if (!DSH_NODE) throw new Error('This suite needs Node 22.19 or later, or micromamba to install it.')
  const installed = installIntoDsh()
  const modes = {
    serve: throughServe,
    hub: throughHub,
    library: throughLibrary,
    DSH: (w: Workspace, scale: number) => throughDsh(w, scale, installed.home),
  }
  const columns = new Map<string, Times>()
  try {
    for (const [mode, measure] of Object.entries(modes)) {
      for (const scale of [1, 10])
        await inWorkspace(
          async (w) => void columns.set(scale > 1 ? `${mode} x${scale}` : mode, await measure(w, scale)),
        )
    }
  } finally {
    installed.remove()
  }
  const names = [...new Set([...columns.values()].flatMap(Object.keys))]
  const table = (title: string, cell: (times: Times, name: string) => string) => {
    const cells = (name: string) =>
      [...columns.values()].map((times) => (name in times ? cell(times, name) : ''))
    console.log(
      `${formatTable([[title, ...columns.keys()], ...names.map((name) => [name, ...cells(name)])])}\n`,
    )
  }
  table('ms', (times, name) => times[name].toFixed(times[name] < 10 ? 2 : 0))
  table(
    'Ratio to the baseline',
    (times, name) => `${(times[name] / times[name.includes('MB') ? LONG_BASELINE : BASELINE]).toFixed(1)}x`,
  )
}

/** server-everything, and four or 49 servers that each have 50 tools, 100 resources, 20 templates and 10 prompts. */
function serversFor(w: Workspace, scale: number) {
  const generated = Array.from({ length: 5 * scale - 1 }, (_, s) => {
    const items = <Item>(count: number, make: (name: string) => Item) =>
      Array.from({ length: count }, (_, n) => make(`${WORDS[(s + n) % WORDS.length]}_${s}_${n}`))
    const tools = items(50, (name) => ({
      name: `get_${name}`,
      description: `Gets one ${name.replaceAll('_', ' ')} with its history. Needs its id.`,
      inputSchema: { type: 'object', properties: { id: { type: 'string' }, limit: { type: 'integer' } } },
    }))
    return w.scripted(`s${s}`, {
      toolsFile: w.write(`tools-${s}.json`, [...tools, { name: 'big' }]),
      instructions: 'Ask by id.',
      capabilities: { resources: {}, prompts: {} },
      answers: {
        'resources/list': { resources: items(100, (name) => ({ name, uri: `db://${name}` })) },
        'resources/templates/list': {
          resourceTemplates: items(20, (name) => ({ name, uriTemplate: `db://${name}/{id}` })),
        },
        'prompts/list': { prompts: items(10, (name) => ({ name })) },
      },
    })
  })
  return [realEntry('everything'), ...generated]
}

function bigArgs(scale: number) {
  return { unit: 'a line of the result\n', times: 45_000 * scale }
}

function longActions(scale: number): Action[] {
  return [
    [LONG, () => ({ tool: 's0__big', args: bigArgs(scale) }), 'Read on'],
    ['more', (readOn) => readOn, 'a line of the result'],
  ]
}

/** Checks each answer, and keeps the call that reads on. */
function checker() {
  let readOn = {}
  return {
    inputOf: ([, input]: Action) => input(readOn),
    check([name, , expected]: Action, answer: string) {
      if (!answer.includes(expected)) throw new Error(`${name}: ${answer.slice(0, 500)}`)
      readOn = JSON.parse(/Read on with mcp\((.*?)\)/.exec(answer.slice(-400))?.[1] ?? JSON.stringify(readOn))
    },
  }
}

async function listAll(ask: Ask) {
  while ((await ask({ search: '' })).includes('is still starting'));
  await ask({ connect: 'everything' })
}

async function timeActions(
  w: Workspace,
  scale: number,
  ask: Ask,
  others: Record<string, () => unknown> = {},
) {
  await listAll(ask)
  const [everything, scripted] = [
    [process.execPath, realServer('everything')],
    w.scriptedCommand('direct'),
  ].map((command) => Object.assign(w.peer(command), { keeps: false }))
  await Promise.all([everything.initialize(), scripted.initialize()])
  const { inputOf, check } = checker()
  const asking = (actions: Action[]) =>
    Object.fromEntries(
      actions.map((action) => [action[0], async () => check(action, await ask(inputOf(action)))]),
    )
  const inTurns = async (rounds: number, work: Record<string, () => unknown>) => {
    const contenders = Object.entries(work).map(([name, run]) => [
      name,
      async () => ({ ms: await timed(run) }),
    ])
    const medians = await race(rounds, Object.fromEntries(contenders))
    return Object.fromEntries(Object.entries(medians).map(([name, { ms }]) => [name, ms]))
  }
  const [long, more] = longActions(scale)
  return {
    ...(await inTurns(ROUNDS, {
      [BASELINE]: () => everything.call('echo', ECHO),
      ...asking(ACTIONS),
      ...others,
    })),
    ...(await inTurns(LONG_ROUNDS, {
      [LONG_BASELINE]: () => scripted.call('big', bigArgs(scale)),
      ...asking([long]),
    })),
    ...(await inTurns(ROUNDS, asking([more]))),
  }
}

function wordsOf({ content }): string {
  return content.map((block) => (block.resource ?? block).text).join('\n')
}

/** The actions, and the lists that an MCP client asks for itself. */
function timeOverMcp(w: Workspace, scale: number, client: Peer | HttpClient) {
  client.keeps = false
  const request = async (method: string, params?: object) => {
    const { result, error } = await client.request(method, params)
    if (error) throw new Error(error.message)
    return result
  }
  const lists = ['tools/list', 'prompts/list', 'resources/list', 'resources/templates/list']
  return timeActions(
    w,
    scale,
    async (input) => wordsOf(await request('tools/call', { name: 'mcp', arguments: input })),
    Object.fromEntries(lists.map((method) => [method, () => request(method)])),
  )
}

async function throughServe(w: Workspace, scale: number) {
  return timeOverMcp(w, scale, await w.serve(serversFor(w, scale)))
}

async function throughHub(w: Workspace, scale: number) {
  return timeOverMcp(w, scale, await (await startHub(w, serversFor(w, scale))).client().open())
}

async function throughLibrary(w: Workspace, scale: number) {
  const { openGateway } = await import('../../dist/library.js')
  const gateway = await openGateway({
    config: { servers: serversFor(w, scale) },
    env: w.env,
    cacheFolder: w.cache,
  })
  w.onDispose(() => gateway.close())
  return timeActions(w, scale, async (input) => wordsOf(await gateway.call(input)))
}

/** From the model's answer to DSH's next request, so each figure holds one step of DSH's own. */
async function throughDsh(w: Workspace, scale: number, home: string) {
  const dsh = new Dsh(w, home)
  const nativeRows = [realEntry('everything'), w.scripted('direct')].map((entry, n) => ({
    id: `native${n}`,
    name: '@deepseek-ai/dsh-mcp-client',
    config: { ...entry, serverName: `native${n}`, transport: 'stdio' },
  }))
  dsh.configure(serversFor(w, scale), { insert: nativeRows })
  const tools = { [BASELINE]: 'mcp__native0__echo', [LONG_BASELINE]: 'mcp__native1__big' }
  const warmUp = [{ search: 'any' }, { search: 'any' }, { connect: 'everything' }, { connect: 's0' }]
  const { inputOf, check } = checker()
  const samples: Record<string, number[]> = {}
  const turn = async (rounds: number, actions: Action[]) => {
    const all = Array.from({ length: rounds }, () => actions).flat()
    let answeredAt = 0
    const steps = [...all, undefined].map((action, at) => (results: string[]): ToolCall | [] => {
      const before = all[at - 1]
      if (before) {
        samples[before[0]] = [...(samples[before[0]] ?? []), performance.now() - answeredAt]
        check(before, results.at(-1)!)
      }
      answeredAt = performance.now()
      return action ? [tools[action[0]] ?? 'mcp', inputOf(action)] : []
    })
    const { code, stderr } = await dsh.run([...warmUp.map((input): ToolCall => ['mcp', input]), ...steps])
    if (code !== 0) throw new Error(`DSH failed: ${stderr}`)
  }
  await turn(7, [[BASELINE, () => ECHO, 'Echo: hi'], ...ACTIONS])
  // Each request holds all the results before it, so the long ones get a turn of their own.
  await turn(3, [[LONG_BASELINE, () => bigArgs(scale), 'a line of the result'], ...longActions(scale)])
  return Object.fromEntries(Object.entries(samples).map(([name, all]) => [name, median(all)]))
}
