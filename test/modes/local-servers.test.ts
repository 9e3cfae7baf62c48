// Stdio servers as they are found in the field.
import { rmSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { textOf } from '../support/peer.ts'
import { isAlive } from '../support/processes.ts'
import { eventually, expect, test } from '../support/test.ts'
import type { Workspace } from '../support/workspace.ts'
import { type Client, inModes, type Mode } from './modes.ts'

const SIGN_IN = 'To sign in, open https://login.example/device and enter the code WXYZ-1234'

const asleep = (w: Workspace) => eventually(() => expect(w.starts('db').filter(isAlive)).toEqual([]))

async function ask(client: Client, input: object) {
  return textOf((await client.request('tools/call', { name: 'mcp', arguments: input })).result)
}

async function toolsIn(mode: Mode, client: Client): Promise<string[]> {
  if (mode.isGateway) return (await ask(client, { search: '', server: 'db' })).match(/(?<=^db__)\w+/gm) ?? []
  return (await client.request('tools/list')).result.tools.map(({ name }) => name)
}

inModes(
  () => true,
  (mode) => {
    test.concurrent('a server that was only listed gets to clean up before its next start', async ({ w }) => {
      const client = await mode.open(w, w.scripted('db', { lock: w.path('lock') }))
      await toolsIn(mode, client)
      await eventually(() => expect(w.events('db')).toContainEqual({ eof: true }))
      expect(await client.call('echo')).toBe('{}')
    })

    test.concurrent('an edit of a file in the arguments is seen by a running host, and by a new one', async ({
      w,
    }) => {
      const toolsFile = w.write('tools.json', [{ name: 'one' }])
      const entry = w.scripted('db', { toolsFile })
      entry.args.push(`--tools-file=${toolsFile}`)
      const client = await mode.open(w, entry)
      expect(await toolsIn(mode, client)).toEqual(['one'])
      await asleep(w)
      w.write('tools.json', [{ name: 'one' }, { name: 'two' }])
      expect(await toolsIn(mode, client)).toEqual(['one', 'two'])
      w.write('tools.json', [{ name: 'three' }])
      expect(await toolsIn(mode, await mode.open(w, entry))).toEqual(['three'])
    })

    test.concurrent('an empty list of tools is not trusted', async ({ w }) => {
      const entry = w.scripted('db', { toolsFile: w.write('tools.json', []), capabilities: { tools: {} } })
      const client = await mode.open(w, entry)
      expect(await toolsIn(mode, client)).toEqual([])
      await asleep(w)
      w.write('tools.json', [{ name: 'one' }])
      expect(await toolsIn(mode, await mode.open(w, entry))).toEqual(['one'])
      expect(await toolsIn(mode, client)).toEqual(['one'])
    })

    test.concurrent('a call that waits for a sign-in at the start shows the code, and the start goes on', async ({
      w,
    }) => {
      const entry = w.scripted('db', { stderr: SIGN_IN, waitsForFile: w.write('signed-in', '') })
      const client = await mode.open(w, entry)
      await toolsIn(mode, client)
      await asleep(w)
      rmSync(w.path('signed-in'))
      expect(await client.call('echo')).toMatch(/still starting.*WXYZ-1234/s)
      expect(client.host.stderr).toContain('WXYZ-1234')
      w.write('signed-in', '')
      expect(await client.call('echo')).toBe('{}')
      expect([w.starts('db').length, w.received('db', 'tools/call').length]).toEqual([2, 1])
    })
  },
)

inModes(
  ({ isGateway }) => !isGateway,
  (mode) => {
    test.concurrent('a server that speaks first runs, on a first launch and with a catalog', async ({
      w,
    }) => {
      const pushes = { method: 'notifications/claude/channel', params: { content: 'hello' } }
      const entry = w.scripted('db', { pushes, capabilities: { experimental: { 'claude/channel': {} } } })
      for (const _launch of [1, 2]) {
        const client = await mode.open(w, entry)
        await eventually(() => expect(client.notifications(pushes.method)).toMatchObject([pushes]))
      }
    })
  },
)

inModes(
  ({ isGateway }) => isGateway,
  (mode) => {
    test.concurrent("a tool for the server's own app is neither shown nor run", async ({ w }) => {
      const tools = [
        { name: 'poll', _meta: { ui: { visibility: ['app'] } } },
        { name: 'older', _meta: { 'openai/visibility': 'private' } },
        { name: 'show', _meta: { ui: { visibility: ['model', 'app'] } } },
      ]
      const client = await mode.open(w, w.scripted('db', { tools }, { directTools: true }))
      expect(await toolsIn(mode, client)).toEqual(['show'])
      expect(await client.call('poll')).toContain('only for the app')
      expect(w.received('db', 'tools/call')).toEqual([])
      expect(await ask(client, { search: 'weather' })).toContain('{"connect":"NAME"}')
    })

    test.concurrent('a server that refuses our revision, and our progress token, is spoken to without them', async ({
      w,
    }) => {
      const client = await mode.open(w, w.scripted('db', { onlyRevision: '2025-03-26', refusesMeta: true }))
      expect([await client.call('echo'), await client.call('echo')]).toEqual(['{}', '{}'])
      expect(w.received('db', 'tools/call').map(({ params }) => '_meta' in params)).toEqual([
        true,
        false,
        false,
      ])
    })
  },
)

test.concurrent('a terminal waits out a slow first start and shows its output, where a model is told of it', async ({
  w,
}) => {
  const config = [w.scripted('db', { stderr: SIGN_IN, startsInMs: 11_000 }, { toolCallTimeoutMs: 5000 })]
  const peer = await w.serve(config, { env: { LAZY_MCP_CACHE_DIR: w.path('other') } })
  const [atTerminal, toModel] = await Promise.all([
    w.cli(['call', 'db__echo', '--config', w.config(config)]),
    peer.ask({ search: 'echo' }),
  ])
  expect(atTerminal).toEqual({ code: 0, stdout: '{}\n', stderr: expect.stringContaining('WXYZ-1234') })
  expect(toModel).toMatch(/still starting.*WXYZ-1234/)
})

test.concurrent('a slow start that asks for nobody is waited out', async ({ w }) => {
  const entry = w.scripted('db', {
    stderr: 'For documentation, visit https://docs.example. Downloading the source code',
    waitsForFile: w.write('ready', ''),
  })
  const peer = await w.serve([entry])
  await peer.ask({ search: 'echo' })
  await asleep(w)
  rmSync(w.path('ready'))
  const answer = peer.ask({ tool: 'db__echo' })
  await sleep(9500)
  w.write('ready', '')
  expect(await answer).toBe('{}')
})

test.concurrent('an error that a notification caused ends no slow call, and one of two calls is not blamed for the other', async ({
  w,
}) => {
  const peer = await w.serve([w.scripted('s')])
  const print = (message: object) =>
    peer.ask({
      tool: 's__print',
      args: { text: `${JSON.stringify({ jsonrpc: '2.0', id: null, ...message })}\n`, answer: 'printed' },
    })
  await peer.ask({ connect: 's' })
  const slow = peer.ask({ tool: 's__sleep', args: { ms: 2500 } })
  await print({ error: { code: -32601, message: 'Unknown method: notifications/initialized' } })
  const text = '{"jsonrpc":"2.0","id":null,"error":{"code":-32603,"message":"it broke"}}\n'
  expect(await peer.ask({ tool: 's__print', args: { text } })).toMatch(/it broke.*may have run/s)
  expect(await slow).toBe('slept')
})

test.concurrent('a terminal shows a sign-in code that a tool prints', async ({ w }) => {
  const config = w.config([w.scripted('s', { printsStderr: SIGN_IN })])
  expect((await w.cli(['call', 's__sleep', '{"ms": 2500}', '--config', config])).stderr).toContain(
    'WXYZ-1234',
  )
})
