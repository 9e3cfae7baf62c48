import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { LAZY_MCP } from '../support/paths.ts'
import { type Peer, textOf } from '../support/peer.ts'
import { isAlive, processTree } from '../support/processes.ts'
import { describe, eventually, expect, test } from '../support/test.ts'
import type { Workspace } from '../support/workspace.ts'
import { browserServer } from './browser-servers.ts'
import { entryFor, OFFLINE } from './host.ts'

const FORM = '<title>Order</title><form><label>Drink <input name="drink"></label><button>Send</button></form>'

test('a form is filled and photographed, with an idle stop in between', async ({ w }) => {
  const { url, orders } = await startShop(w)
  const gateway = await serveChrome(w, { idleTimeout: 0.05 })
  expect(await gateway.ask({ search: 'take a screenshot' })).toContain('chrome__take_screenshot')

  await use(gateway, 'new_page', { url })
  const stale = await readForm(gateway)
  expect(browserProcesses(w)).not.toEqual([])
  await eventually(() => expect(processTree(gateway.pid)).toHaveLength(1), 60_000)
  await eventually(() => expect(browserProcesses(w)).toEqual([]))

  const held = await gateway.ask({ tool: 'chrome__fill', args: { uid: stale.field, value: 'tea' } })
  expect(held).toMatch(/^Not run: .* its state was reset/)
  const [, afterReset] = /"afterReset":"(\w+)"/.exec(held)!
  await use(gateway, 'new_page', { url }, afterReset)
  const { field, button } = await readForm(gateway)
  await use(gateway, 'fill_form', { elements: [{ uid: field, value: '绿茶' }] })
  const { content } = await use(gateway, 'take_screenshot')
  await use(gateway, 'click', { uid: button })

  await eventually(() => expect(orders).toEqual(['绿茶']))
  const image = content.find(({ type }) => type === 'image')
  expect(Buffer.from(image.data, 'base64').toString('latin1', 1, 4)).toBe('PNG')
  await gateway.close()
  await eventually(() => expect(browserProcesses(w)).toEqual([]))
})

describe.for(['chrome', 'playwright'] as const)('with the %s server', (name) => {
  const OPEN = { chrome: 'new_page', playwright: 'browser_navigate' }[name]

  test.for([
    ['gateway', 'an idle stop'],
    ['gateway', 'EOF'],
    ['gateway', 'SIGTERM'],
    ['gateway', 'SIGKILL'],
    ['gateway', "the server's SIGKILL"],
    ['gateway', 'SIGKILL while the server hangs'],
    ['wrapper', 'an idle stop'],
    ['wrapper', 'EOF'],
    ['wrapper', 'SIGKILL'],
  ] as const)('the %s leaves no browser after %s', async ([mode, how], { w }) => {
    const { url } = await startShop(w)
    const command = browserServer(w, name)
    const idleTimeout = how === 'an idle stop' ? 0.05 : 0
    const open = async () => {
      const args =
        mode === 'gateway'
          ? ['serve', '--config', w.config([entryFor(name, command, { idleTimeout })])]
          : [`--idle-timeout=${idleTimeout}`, '--', ...command]
      const peer = w.peer([...LAZY_MCP, ...args], { env: OFFLINE })
      await peer.initialize()
      const result = await (mode === 'gateway'
        ? peer.mcp({ tool: OPEN, args: { url } })
        : peer.call(OPEN, { url }))
      expect(result.isError, textOf(result)).toBeFalsy()
      return peer
    }
    const peer = await open()
    const [, ...below] = processTree(peer.pid)
    expect(browserProcesses(w)).not.toEqual([])

    const server = below.find((one) => one.command.includes('-mcp') && !one.command.includes(w.env.HOME!))!
    if (how.endsWith('hangs')) process.kill(server.pid, 'SIGSTOP')
    if (how === 'EOF') peer.child.stdin.end()
    else if (how === "the server's SIGKILL") process.kill(server.pid, 'SIGKILL')
    else if (how !== 'an idle stop') peer.child.kill(how === 'SIGTERM' ? how : 'SIGKILL')
    await eventually(() => {
      expect(below.filter(({ pid }) => isAlive(pid))).toEqual([])
      expect(browserProcesses(w)).toEqual([])
    }, 30_000)

    // The dead browser's profile must not lock the next one out.
    if (how.endsWith('SIGKILL')) await (await open()).close()
  })
})

function serveChrome(w: Workspace, fields: object = {}) {
  return w.serve([entryFor('chrome', browserServer(w, 'chrome'), fields)], { env: OFFLINE })
}

async function startShop(w: Workspace) {
  const orders: string[] = []
  const shop = createServer((request, response) => {
    orders.push(...new URL(request.url!, 'http://127.0.0.1').searchParams.getAll('drink'))
    response.setHeader('content-type', 'text/html; charset=utf-8').end(FORM)
  })
  await once(shop.listen(0, '127.0.0.1'), 'listening')
  w.onDispose(() => shop.close().closeAllConnections())
  return { url: `http://127.0.0.1:${(shop.address() as AddressInfo).port}/`, orders }
}

async function use(gateway: Peer, tool: string, args: object = {}, afterReset?: string) {
  const result = await gateway.mcp({ tool: `chrome__${tool}`, args, afterReset })
  expect(result.isError, textOf(result)).toBeFalsy()
  return result
}

async function readForm(gateway: Peer) {
  const snapshot = textOf(await use(gateway, 'take_snapshot'))
  const uidOf = (role: string) => new RegExp(`uid=(\\S+) ${role}`).exec(snapshot)![1]
  return { field: uidOf('textbox'), button: uidOf('button') }
}

/** Each one names its profile, in the workspace. That also finds the crash handler, which leaves its parent. */
function browserProcesses(w: Workspace) {
  const commands = execFileSync('ps', ['-A', '-ww', '-o', 'command='], { encoding: 'utf8' }).split('\n')
  return commands.filter((command) => command.includes(w.env.HOME!))
}
