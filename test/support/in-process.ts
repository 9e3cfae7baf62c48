import { resolveConfig } from '../../src/config/resolve.ts'
import { ClientSession } from '../../src/proxy/client-session.ts'
import { McpProxy } from '../../src/proxy/proxy.ts'
import type { Transport } from '../../src/transport/transport.ts'
import { Pool } from '../../src/upstream/pool.ts'

/** The wrapper's parts, over a transport that the test plays. */
export function proxyOver(
  cacheFolder: string,
  openTransport: () => Promise<Transport>,
  send: (line: Buffer) => void,
  fields = {},
) {
  const raw = { failureBackoffMs: 0, servers: [{ serverName: 's', command: 'unused', ...fields }] }
  const [config] = resolveConfig(raw, { locate: () => '' }).servers
  const pool = new Pool({ inherited: {}, cacheFolder, log() {}, openTransport })
  const { upstream, close } = pool.own(config, new ClientSession(() => upstream))
  const proxy = new McpProxy(upstream, { send, hidesText: () => false })
  return { receive: (line: Buffer) => proxy.receive(line), close: () => close() }
}
