import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { expect } from 'vitest'
import type { Reader } from './reader.ts'

/** Starts a stdio server as a client would, and lists its tools. */
export async function expectServer({ w }: Reader, command: string[]) {
  const peer = w.peer(command)
  await peer.initialize()
  expect(await peer.toolNames()).not.toEqual([])
}

export async function expectHub(
  { w }: Reader,
  url: string,
  authorization = `Bearer ${w.env.LAZY_MCP_TOKEN}`,
) {
  const client = new Client({ name: 'reader', version: '1' })
  const requestInit = { headers: { authorization } }
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }))
  expect((await client.listTools()).tools).not.toEqual([])
  await client.close()
}

/** Uses each entry of a client's config: runs its command, or sends its token to its path on a real hub. */
export async function useEntries(reader: Reader, entries: Record<string, any>) {
  expect(Object.keys(entries)).not.toEqual([])
  for (const entry of Object.values(entries)) {
    if (entry.command) {
      await expectServer(reader, [entry.command, entry.args ?? []].flat())
      continue
    }
    const url = new URL(entry.url ?? entry.httpUrl)
    url.port = new URL(await reader.listen('lazy-mcp serve --http 0')).port
    expect(url.hostname).toBe('127.0.0.1')
    const header = entry.headers?.Authorization ?? `Bearer \${${entry.bearer_token_env_var}}`
    const filled = header.replace(/(?:\$\{|\{env:)(\w+)\}/, (_, name) => reader.w.env[name])
    await expectHub(reader, url.href, filled)
  }
}
