// One try at one task: through the gateway, or with every server's tools offered natively.
import { realpathSync } from 'node:fs'
import { startIndex } from '../../test/python/package-index.ts'
import { browserServer } from '../../test/real/browser-servers.ts'
import { entryFor, OFFLINE, published } from '../../test/real/host.ts'
import { type Peer, textOf } from '../../test/support/peer.ts'
import { Workspace } from '../../test/support/workspace.ts'
import type { Task } from './tasks.ts'
import { buildWorld } from './world.ts'

export type Side = 'gateway' | 'native'

function serversOf(w: Workspace) {
  const sqlite = (file: string) => ['uvx', '--with', 'mcp<2', 'mcp-server-sqlite', '--db-path', file]
  return [
    entryFor('filesystem', published('mcp-server-filesystem', '.')),
    entryFor('git', ['uvx', 'mcp-server-git']),
    entryFor('shop', sqlite('shop.db')),
    entryFor('archive', sqlite('archive.db')),
    entryFor('memory', published('mcp-server-memory')),
    entryFor('playwright', browserServer(w, 'playwright')),
    entryFor('time', ['uvx', 'mcp-server-time']),
    entryFor('everything', published('mcp-server-everything')),
  ]
}

/** `shared` holds the caches of uv and of the catalogs, which all tries share. */
export async function openSession(side: Side, task: Task, shared: string) {
  const w = new Workspace()
  await startIndex(w)
  Object.assign(w.env, OFFLINE, { UV_CACHE_DIR: `${shared}/uv`, LAZY_MCP_CACHE_DIR: `${shared}/catalogs` })
  const world = await buildWorld(w)
  await task.prepare?.(world)
  const options = {
    cwd: realpathSync(world.folder),
    env: { MEMORY_FILE_PATH: `${world.folder}/memory.jsonl` },
  }
  const servers = serversOf(w)
  const peers = new Map<string, Promise<Peer>>()
  const peerOf = (name: string) => {
    const { command, args } = servers.find(({ serverName }) => serverName === name) ?? {}
    if (!command) throw new Error('There is no such tool.')
    const open = async (peer: Peer) => (await peer.initialize()) && peer
    if (!peers.has(name)) peers.set(name, open(w.peer([command, ...args!], options)))
    return peers.get(name)!
  }
  const toolsOf = async (peer: Peer, prefix = '') =>
    (await peer.request('tools/list')).result.tools.map(({ name, description, inputSchema }) => ({
      name: prefix + name,
      description,
      inputSchema,
    }))
  const gateway = side === 'gateway' ? await w.serve(servers, options) : undefined

  async function call({ name, input = {} }) {
    const [server, ...tool] = name.split('__')
    const result = await (gateway
      ? gateway.call(name, input)
      : (await peerOf(server)).call(tool.join('__'), input))
    return `${result.isError ? 'Error: ' : ''}${textOf(result)}`
  }
  return {
    world,
    tools: async () =>
      gateway
        ? toolsOf(gateway)
        : (
            await Promise.all(
              servers.map(async ({ serverName }) => toolsOf(await peerOf(serverName), `${serverName}__`)),
            )
          ).flat(),
    /** In order, as most clients run the calls of one turn. */
    async turn(calls: any[]) {
      const results: string[] = []
      for (const one of calls) results.push(await call(one).catch((error) => `Error: ${error.message}`))
      return results
    },
    close: () => w.dispose(),
  }
}
