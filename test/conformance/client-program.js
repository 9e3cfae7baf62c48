// What the conformance suite runs as its client. It only plays the user: an MCP client of `lazy-mcp serve`, who
// runs `lazy-mcp login` when an answer says so. All traffic with the suite's servers is the product's own.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { fileURLToPath } from 'node:url'
import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'

const BIN = fileURLToPath(new URL('../../dist/lazy-mcp.cjs', import.meta.url))
/** The product never starts a sign-in by itself, so this is the user's patience. */
const MAX_LOGINS = 3

const scenario = process.env.MCP_CONFORMANCE_SCENARIO
const context = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? '{}')
const home = mkdtempSync(join(tmpdir(), 'client-'))
const env = { PATH: process.env.PATH, HOME: home, LAZY_MCP_CONFIG: join(home, 'config.json') }
const oauth = {
  clientId: context.client_id,
  clientSecret: context.client_secret,
  clientMetadataUrl:
    scenario === 'auth/basic-cimd' ? 'https://conformance-test.local/client-metadata.json' : undefined,
}
writeFileSync(
  env.LAZY_MCP_CONFIG,
  JSON.stringify({ servers: [{ serverName: 's', url: process.argv.at(-1), oauth }] }),
)

const client = new Client({ name: 'user', version: '1' }, { capabilities: { elicitation: { form: {} } } })
// Accepts each form untouched, so any default that the server gets was filled in by the product.
client.setRequestHandler('elicitation/create', () => ({ action: 'accept', content: {} }))
await client.connect(new StdioClientTransport({ command: process.execPath, args: [BIN, 'serve'], env }))

let logins = 0
try {
  await mcp({ connect: 's' })
  const hits = await mcp({ search: '', server: 's', limit: 40 })
  const listed = [...hits.matchAll(/^s__([\w-]+)\(/gm)].map(([, name]) => ({ name }))
  // That server lists a tool, but implements no call.
  const calls = scenario === 'json-schema-ref-no-deref' ? [] : (context.toolCalls ?? listed)
  for (const { name, arguments: args } of calls) {
    await mcp({ tool: name, server: 's', args: args ?? (name === 'add_numbers' ? { a: 2, b: 3 } : {}) })
  }
  for (const { uri } of (await client.listResources()).resources) await client.readResource({ uri })
  for (const { name } of (await client.listPrompts()).prompts) await client.getPrompt({ name })
} finally {
  await client.close()
}

async function mcp(input) {
  const { content, isError } = await client.callTool({ name: 'mcp', arguments: input })
  const text = content.map((block) => block.text).join('\n')
  if (!isError) return text
  if (!text.includes('`lazy-mcp login s ') || ++logins > MAX_LOGINS) throw new Error(text)
  await login()
  return mcp(input)
}

async function login() {
  const child = spawn(process.execPath, [BIN, 'login', 's', '--no-open'], {
    env,
    stdio: ['ignore', 'inherit', 'pipe'],
  })
  const closed = once(child, 'close')
  let said = ''
  for await (const line of createInterface({ input: child.stderr })) {
    said += `${line}\n`
    if (/^ +http/.test(line)) await fetch(line.trim())
  }
  if ((await closed)[0] !== 0 && !said.includes('signed in, but')) throw new Error(said)
}
