import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const ROOT = fileURLToPath(new URL('../..', import.meta.url))
export const BIN = join(ROOT, 'dist/lazy-mcp.cjs')
export const LAZY_MCP = [process.execPath, BIN]

export function fixture(name: string) {
  return join(ROOT, 'test/fixtures', name)
}

/** The entry of one of the reference servers: everything, filesystem or memory. */
export function realServer(name: string) {
  return join(ROOT, `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`)
}

export function realEntry(name: string, ...args: string[]) {
  return { serverName: name, command: process.execPath, args: [realServer(name), ...args] }
}
