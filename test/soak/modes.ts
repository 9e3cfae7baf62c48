import { type HttpClient, startHub } from '../support/hub.ts'
import { LAZY_MCP } from '../support/paths.ts'
import { type Peer, textOf } from '../support/peer.ts'
import { openDsh } from './dsh-mode.ts'
import { IDLE_MINUTES, type Site } from './site.ts'

export interface Call {
  server: string
  tool: string
  args: { token: number; act: 'answer' | 'crash' | 'hang' }
}

/** A way into our product. */
export interface Mode {
  pids: number[]
  /** Whether it times out a call by itself. A proxy leaves that to its client. */
  hasTimeout: boolean
  hasConfig: boolean
  /** `answer` is the text of the result or the error. */
  send(call: Call, round?: string): { answer: Promise<string>; cancel(): void }
  /** Which of several hosts gets the call. */
  callerOf?(call: Call): number
  onEdit?(): void
  /** Throws unless the hosts ended well. */
  close(): Promise<void>
}

const throughGateway = ({ server, tool, args }: Call) => ({ name: 'mcp', arguments: { server, tool, args } })
const direct = ({ tool, args }: Call) => ({ name: tool, arguments: args })
const cancellation = (requestId: string) => ({ method: 'notifications/cancelled', params: { requestId } })
const textIn = ({ result, error }: any) => (result ? textOf(result) : error.message)

async function overStdio(peers: Peer[], route: (call: Call) => number, isGateway: boolean): Promise<Mode> {
  const answered = new Set<unknown>()
  const repeated: unknown[] = []
  await Promise.all(peers.map((peer) => peer.initialize().then(() => peer.toolNames())))
  for (const peer of peers) {
    peer.keeps = false
    peer.onMessage = ({ id, method }) => method || (answered.has(id) ? repeated.push(id) : answered.add(id))
  }
  return {
    pids: peers.map(({ pid }) => pid),
    hasTimeout: isGateway,
    hasConfig: isGateway,
    callerOf: (call) => route(call) % peers.length,
    send(call, round = 'call') {
      const peer = peers[route(call) % peers.length]
      const id = `${round} ${call.args.token}`
      const answer = peer.request('tools/call', (isGateway ? throughGateway : direct)(call), id).then(textIn)
      return { answer, cancel: () => peer.send(cancellation(id)) }
    },
    async close() {
      const ends = await Promise.all(peers.map((peer) => peer.close()))
      const failed = peers.find((_, at) => ends[at][0] !== 0)
      if (failed) throw new Error(`A host failed: ${failed.stderr.slice(-2000)}`)
      if (repeated.length > 0) throw new Error(`Answered twice: ${repeated}`)
    },
  }
}

function openServe(site: Site, count: number) {
  const command = [...LAZY_MCP, 'serve', '--config', site.w.path('config.json')]
  const peers = Array.from({ length: count }, () => site.w.peer(command))
  // All of them race for the first server's catalog, and two for each other one.
  const route = ({ server, args }: Call) =>
    server === 's0' ? args.token : site.names.indexOf(server) + (args.token % 2)
  return overStdio(peers, route, true)
}

function openWrappers(site: Site) {
  const wrapper = [...LAZY_MCP, '--idle-timeout', String(IDLE_MINUTES), '--']
  const peers = site.names.map((name) => site.w.peer([...wrapper, ...site.command(name)]))
  return overStdio(peers, ({ server }) => site.names.indexOf(server), false)
}

async function openHub(site: Site, isGateway: boolean): Promise<Mode> {
  const hub = await startHub(site.w, site.w.path('config.json'))
  const sessions = new Map<string | undefined, Promise<HttpClient>>()
  const sessionFor = (path?: string) => {
    if (!sessions.has(path)) sessions.set(path, Object.assign(hub.client(path), { keeps: false }).open())
    return sessions.get(path)!
  }
  return {
    pids: [hub.process.pid],
    hasTimeout: isGateway,
    hasConfig: true,
    send(call, round = 'call') {
      const path = isGateway ? undefined : call.server
      const id = `${round} ${call.args.token}`
      const session = sessionFor(path)
      const params = (isGateway ? throughGateway : direct)(call)
      const answer = session
        .then((client) => client.send({ id, method: 'tools/call', params }))
        .then(({ status, answer }) => {
          if (status !== 404) return answer ? textIn(answer) : 'The response held no answer.'
          if (sessions.get(path) === session) sessions.delete(path)
          return 'The session has ended, so nothing ran.'
        })
      // Each POST has its own connection, so a cancellation may overtake its request. Then the client says it again.
      const cancel = () => {
        const tell = () => void session.then((client) => client.send(cancellation(id))).catch(() => {})
        const again = setInterval(tell, 500).unref()
        void answer.finally(() => clearInterval(again)).catch(() => {})
        tell()
      }
      return { answer, cancel }
    },
    async close() {
      if (hub.process.child.exitCode !== null) throw new Error(`The hub failed: ${hub.process.stderr}`)
      hub.process.child.kill()
      await hub.process.exited
    },
  }
}

export const MODES = {
  dsh: openDsh,
  serve: (site: Site) => openServe(site, 1),
  wrapper: openWrappers,
  'hub /mcp': (site: Site) => openHub(site, true),
  'hub /mcp/SERVER': (site: Site) => openHub(site, false),
  'many on one cache': (site: Site) => openServe(site, Math.min(20, site.names.length)),
}
