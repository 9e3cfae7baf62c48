import { Client } from '@modelcontextprotocol/client'
import { DEFAULT_INHERITED_ENV_VARS, StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { resolveConfig } from '../../src/config/resolve.ts'
import { Gateway } from '../../src/gateway/gateway.ts'
import { fixture, LAZY_MCP } from '../support/paths.ts'
import { textOf } from '../support/peer.ts'
import type { Workspace } from '../support/workspace.ts'

export const ERAS = ['legacy', 'modern'] as const
export const PAIRS = ERAS.flatMap((client) => ERAS.map((server) => ({ client, server })))
export const EVERYTHING = { elicitation: { form: {}, url: {} }, sampling: {}, roots: { listChanged: true } }

export function whole(w: Workspace, name: string, era = 'legacy', fields: object = {}) {
  const args = [fixture('whole-server.js'), era, name, w.path(`${name}.log`)]
  return { serverName: name, command: process.execPath, args, ...fields }
}

export function form(properties: object = {}, required: string[] = []) {
  return {
    method: 'elicitation/create',
    params: { message: 'Who?', requestedSchema: { type: 'object', properties, required } },
  }
}

export function sdkClient(era: string, capabilities: object = {}) {
  const mode = era === 'modern' ? { pin: '2026-07-28' } : 'legacy'
  return new Client({ name: 'test', version: '1' }, { capabilities, versionNegotiation: { mode } })
}

/** Connects the SDK's client to `lazy-mcp serve`. Returns a function that gives the text of an `mcp` answer. */
export async function connect(w: Workspace, client: Client, servers: object[]) {
  const [command, ...args] = [...LAZY_MCP, 'serve', '--config', w.config(servers)]
  // The transport would add variables of ours, and so make this another launch than a command's.
  const env = { ...Object.fromEntries(DEFAULT_INHERITED_ENV_VARS.map((name) => [name, undefined])), ...w.env }
  w.onDispose(() => client.close())
  await client.connect(
    new StdioClientTransport({ command, args, env: env as Record<string, string>, cwd: w.folder }),
  )
  return async (input: Record<string, unknown>) =>
    textOf(await client.callTool({ name: 'mcp', arguments: input }))
}

export function gatewayOver(w: Workspace, servers: object[]) {
  const config = resolveConfig({ servers }, { locate: () => 'the test' })
  const gateway = new Gateway(config, {
    inherited: w.env as Record<string, string>,
    cacheFolder: w.cache,
    log: () => {},
  })
  w.onDispose(() => gateway.close())
  return gateway
}
