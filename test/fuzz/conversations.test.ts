import { setImmediate as turn } from 'node:timers/promises'
import fc from 'fast-check'
import { resolveConfig } from '../../src/config/resolve.ts'
import { Gateway } from '../../src/gateway/gateway.ts'
import { readEnvelopes } from '../../src/protocol/envelope.ts'
import { serveOverLines } from '../../src/serve/line-transport.ts'
import type { Transport } from '../../src/transport/transport.ts'
import { proxyOver } from '../support/in-process.ts'
import { eventually, expect, test } from '../support/test.ts'
import { answers, fromClient, fromServer, OPENING, RESULTS, write } from './messages.ts'
import { runs, UNPRINTABLE } from './support.ts'

// What is thrown out of a stream's callback, or rejected unhandled, would end the host.

const config = resolveConfig({ servers: [{ serverName: 's', command: 'unused' }] }, { locate: () => '' })
const step = fc.oneof(
  fc.record({ client: fromClient }),
  fc.record({ client: fromClient }),
  fc.record({ server: fromServer }),
)
const CALL = {
  jsonrpc: '2.0',
  id: 'last',
  method: 'tools/call',
  params: { name: 'mcp', arguments: { tool: 's__t' } },
}
let caches = 0

const MODES = {
  proxy: proxyOver,
  gateway(cacheFolder: string, openTransport: () => Promise<Transport>, send: (line: Buffer) => void) {
    const gateway = new Gateway(config, { inherited: {}, cacheFolder, log() {}, openTransport })
    const { receive, end } = serveOverLines(gateway, send)
    return { receive, close: () => Promise.resolve(end()).then(() => gateway.close()) }
  },
}

/** Plays the steps, then makes one more request, which must be answered. Gives that answer. */
async function converse(mode: string, cache: string, script: object, steps: any[], last: object = CALL) {
  const escaped: unknown[] = []
  const note = (error: unknown) => escaped.push(error)
  let deliver: ((line: Buffer) => void) | undefined
  const launch = async (): Promise<Transport> => {
    let stop!: () => Promise<void>
    const ended = new Promise<string>((resolve) => {
      stop = async () => resolve('it was stopped')
    })
    const send = (line: Buffer) => {
      const [{ id, method } = {} as any] = readEnvelopes(line).envelopes
      if (method && id !== undefined)
        setImmediate(() =>
          deliver?.(
            write({
              jsonrpc: '2.0',
              id,
              ...(Object.hasOwn(script, method) ? script[method] : { result: {} }),
            }),
          ),
        )
    }
    return {
      ended,
      stop,
      send,
      read: (receiver) => (deliver = receiver.deliver),
      noteStray() {},
      lastOutput: () => '',
    }
  }
  let answer: string | undefined
  const host = MODES[mode](cache, launch, (line: Buffer) => {
    if (line.includes('"id":"last"')) answer = line.toString()
  })
  process.on('unhandledRejection', note).on('uncaughtException', note)
  try {
    for (const { client, server } of [...steps, { client: last }]) {
      if (client) host.receive(write(client))
      else deliver?.(write(server))
      for (let turns = 0; turns < 8; turns++) await turn()
    }
    if (!answer) await eventually(() => expect(answer ?? escaped[0], 'the last call was lost').toBeDefined())
    await host.close()
    await turn()
  } finally {
    process.off('unhandledRejection', note).off('uncaughtException', note)
  }
  if (escaped.length > 0) throw escaped[0]
  return JSON.stringify(answer)
}

const opening = OPENING.map((client) => ({ client }))
const right = Object.fromEntries(Object.entries(RESULTS).map(([method, result]) => [method, { result }]))

for (const mode of Object.keys(MODES)) {
  test(`the ${mode} outlives messages of any shape from both sides, and still answers`, ({ w }) =>
    fc.assert(
      fc.asyncProperty(
        answers,
        fc.boolean(),
        fc.array(step, { maxLength: 12, size: 'max' }),
        async (script, opens, steps) => {
          await converse(mode, w.path(`cache-${caches++}`), script, opens ? [...opening, ...steps] : steps)
        },
      ),
      { ...runs(100), endOnFailure: true },
    ))

  test.for([
    { params: 5 },
    { params: { _meta: 5 } },
    { params: [] },
    { extra: 1 },
    { params: { _meta: { a: 'DEEP' } } },
  ])(`the ${mode} answers a request with %j`, async (fields, { w }) => {
    const last = { jsonrpc: '2.0', id: 'last', method: 'tools/list', ...fields }
    expect(await converse(mode, w.cache, right, opening, last)).toMatch(/result|error/)
  })

  test.for([
    [{ result: { content: [], structuredContent: { a: 'DEEP' } } }, /\[\[\[|nests too deeply/],
    [{ result: { content: [{ type: 'text', text: 'made' }], task: { taskId: UNPRINTABLE } } }, /made/],
    [{ result: { content: [{ type: 'text', text: 't' }], other: 'DEEP' } }, /\[\[\[|nests too deeply/],
    [{ error: { code: 7, message: UNPRINTABLE } }, /toString/],
  ] as const)(`the ${mode} passes on, or explains, the answer %j`, async ([answer, expected], { w }) => {
    expect(await converse(mode, w.cache, { ...right, 'tools/call': answer }, opening)).toMatch(expected)
  })
}
