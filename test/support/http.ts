import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import { fixture, realServer } from './paths.ts'
import type { Workspace } from './workspace.ts'

/** Serves on loopback until the workspace goes. The handler also gets the body. Returns the origin. */
export async function listen(
  w: Workspace,
  handler: (request: IncomingMessage, response: ServerResponse, body: string) => unknown,
) {
  const server = createServer(async (request, response) => handler(request, response, await text(request)))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  w.onDispose(() => server.close().closeAllConnections())
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`
}

/** Starts the real server-everything over Streamable HTTP. */
export async function everythingOverHttp(w: Workspace, port = 0) {
  const args = ['--import', fixture('loopback-only.js'), realServer('everything'), 'streamableHttp']
  const child = spawn(process.execPath, args, {
    env: { ...w.env, PORT: String(port) },
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  })
  const exited = once(child, 'exit')
  const stop = () => child.kill('SIGKILL') && exited
  w.onDispose(stop)
  const [address] = await once(child, 'message')
  return { url: `http://127.0.0.1:${address.port}/mcp`, port: address.port as number, stop }
}
