import { readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const ROOT = fileURLToPath(new URL('../..', import.meta.url))
export const BIN = join(ROOT, 'dist/lazy-mcp.cjs')
export const LAZY_MCP = [process.execPath, BIN]

// Whatever runs the built program comes through here, so that nothing passes on an old build.
const builtAt = statSync(BIN).mtimeMs
const sources = readdirSync(join(ROOT, 'src'), { recursive: true, encoding: 'utf8' })
const edited = sources.find((file) => statSync(join(ROOT, 'src', file)).mtimeMs > builtAt)
if (edited) throw new Error(`src/${edited} has changed since the build. Run npm run build.`)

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
