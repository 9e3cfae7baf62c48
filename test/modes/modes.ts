// Every way in which a client reaches a server, behind one interface, so that one test holds for all of them.
import { join } from 'node:path'
import { describe } from 'vitest'
import { eventually } from '../support/eventually.ts'
import { startHub } from '../support/hub.ts'
import { fixture, LAZY_MCP, ROOT } from '../support/paths.ts'
import { type Peer, textOf } from '../support/peer.ts'
import type { RunOptions, Workspace } from '../support/workspace.ts'

export interface Client {
  /** The text of the result, or of the error. `extra` goes beside `tool` and `args`, where there is a place for it. */
  call(tool: string, args?: object, extra?: object): Promise<string>
  request(method: string, params?: object): Promise<any>
  notifications(method: string): any[]
  host: Peer
  /** Saves the config with these top-level settings and fields, and waits until it applies. */
  edit(settings: object, fields?: object): Promise<void>
}

export interface Mode {
  name: string
  /** Whether the model sees `mcp`, and not the server's own tools. */
  isGateway: boolean
  /** Whether it has a config, and so remote servers, timeouts and filters. */
  hasConfig: boolean
  /** Whether it follows its config file, and speaks MCP to its client. */
  isServer: boolean
  open(w: Workspace, entry: any, options?: RunOptions): Promise<Client>
}

export function database(w: Workspace, script: object = {}, fields: object = {}) {
  const args = [fixture('database-server.js'), JSON.stringify({ log: w.path('db.log'), ...script })]
  return { serverName: 'db', command: process.execPath, args, ...fields }
}

async function clientOf(
  host: Peer,
  link: any,
  isGateway: boolean,
  save?: (settings: object, fields: object) => void,
) {
  await link.initialize()
  if (!isGateway) await link.request('tools/list')
  return {
    host,
    request: (method, params) => link.request(method, params),
    notifications: (method) => link.notifications(method),
    async call(tool, args = {}, extra = {}) {
      const params = isGateway
        ? { name: 'mcp', arguments: { server: 'db', tool, args, ...extra } }
        : { name: tool, arguments: args }
      const { result, error } = await link.request('tools/call', params)
      return result ? textOf(result) : error.message
    },
    async edit(settings, fields = {}) {
      const count = () => host.stderr.split('applied the edit').length
      const before = count()
      save!(settings, fields)
      await eventually(() => {
        if (count() === before) throw new Error('the edit is not applied yet')
      })
    },
  } satisfies Client
}

function configured(w: Workspace, entry: object) {
  const save = (settings: object, fields: object) =>
    w.write('modes.json', { ...settings, servers: [{ ...entry, ...fields }] })
  return { file: save({}, {}), save }
}

function onHub(name: string, isGateway: boolean, fields: object = {}): Mode {
  return {
    name,
    isGateway,
    hasConfig: true,
    isServer: true,
    async open(w, entry, options) {
      const { file, save } = configured(w, { ...entry, ...fields })
      const hub = await startHub(w, file, [], options)
      const link = hub.client(isGateway ? undefined : 'db')
      const client = await clientOf(hub.process, link, isGateway, save)
      if (link.session) void link.listen()
      return client
    },
  }
}

/** A host that embeds the library, and takes each input of `mcp` as a request. */
const EMBEDDING_HOST = `
import { createInterface } from 'node:readline'
const { openGateway } = await import(process.argv[2])
const gateway = await openGateway({ config: process.argv[3] })
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line)
  const answering = method === 'tools/call' ? gateway.call(params.arguments) : Promise.resolve({})
  if (id !== undefined) answering.then((result) => console.log(JSON.stringify({ id, result })))
}
await gateway.close()`

export const MODES: Mode[] = [
  {
    name: 'the wrapper',
    isGateway: false,
    hasConfig: false,
    isServer: true,
    open(w, { command, args, idleTimeout }, options) {
      const flags = idleTimeout === undefined ? [] : [`--idle-timeout=${idleTimeout}`]
      const peer = w.peer([...LAZY_MCP, ...flags, '--', command, ...args], options)
      return clientOf(peer, peer, false)
    },
  },
  {
    name: 'serve',
    isGateway: true,
    hasConfig: true,
    isServer: true,
    open(w, entry, options) {
      const { file, save } = configured(w, entry)
      const peer = w.peer([...LAZY_MCP, 'serve', '--config', file], options)
      return clientOf(peer, peer, true, save)
    },
  },
  {
    name: 'the library',
    isGateway: true,
    hasConfig: true,
    isServer: false,
    open(w, entry, options) {
      const words = [
        w.write('host.mjs', EMBEDDING_HOST),
        join(ROOT, 'dist/library.js'),
        configured(w, entry).file,
      ]
      const peer = w.peer([process.execPath, ...words], options)
      return clientOf(peer, peer, true)
    },
  },
  onHub('/mcp', true),
  onHub('/mcp/SERVER', false),
  onHub('/mcp, shared', true, { shared: true }),
  onHub('/mcp/SERVER, shared', false, { shared: true }),
]

export function inModes(applies: (mode: Mode) => boolean, body: (mode: Mode) => void) {
  for (const mode of MODES.filter(applies)) describe(`in ${mode.name}`, () => body(mode))
}
