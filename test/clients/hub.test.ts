import { appendFileSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { startHub, TOKEN } from '../support/hub.ts'
import { fixture, ROOT, realEntry } from '../support/paths.ts'
import { describe, expect, test } from '../support/test.ts'
import type { Workspace } from '../support/workspace.ts'
import { CLIENTS, type Client, setUp } from './clients.ts'

const MANUAL = readFileSync(join(ROOT, 'docs/hub.md'), 'utf8')

/** Puts the manual's entry for this client where the manual says, in the place of the harness's own. */
function followManual(w: Workspace, { name }: Client, harnessFile: string, url: string) {
  const pattern = `^${name.replace('-', ' ')}.*, in \`(.*)\`:\n\n\`\`\`\\w+\n([^\`]*)`
  const [, place, example] = new RegExp(pattern, 'im').exec(MANUAL)!
  const entry = example.replace('http://127.0.0.1:7878/mcp', url)
  const file = place.replace(/^~/, 'home')
  const before = readFileSync(harnessFile, 'utf8')
  if (name === 'codex') {
    writeFileSync(harnessFile, before.replace(/\[mcp_servers[\s\S]*/, ''))
    // Nobody is there to approve the call.
    return appendFileSync(w.path(file), `${entry}default_tools_approval_mode = "approve"\n`)
  }
  const settings = { ...JSON.parse(before), mcpServers: undefined, mcp: undefined }
  writeFileSync(harnessFile, JSON.stringify(settings))
  const added = JSON.parse(entry)
  if (name === 'gemini') added.mcpServers.lazy.trust = true
  w.write(file, w.path(file) === harnessFile ? { ...settings, ...added } : added)
}

describe.for(CLIENTS)('$name', (client) => {
  const args = { message: 'by the hub' }
  test.for([
    { path: '', shared: false, call: { tool: 'mcp', args: { tool: 'everything__echo', args } } },
    { path: '', shared: true, call: { tool: 'mcp', args: { tool: 'everything__echo', args } } },
    { path: '/everything', shared: false, call: { tool: 'echo', args } },
    { path: '/everything', shared: true, call: { tool: 'echo', args } },
  ])('calls a tool on /mcp$path, shared: $shared', async ({ path, shared, call }, { w }) => {
    const hub = await startHub(w, [{ ...realEntry('everything'), shared }])
    const { file, turn } = await setUp(w, client, 'lazy', ['unused'])
    followManual(w, client, file, hub.url + path)
    w.env.LAZY_MCP_TOKEN = TOKEN
    expect((await turn(call)).results).toContain('Echo: by the hub')
  })

  test('gets its own process of a server that speaks both eras', async ({ w }) => {
    const args = [fixture('sdk-server.js'), 'both', w.path('s.log')]
    const hub = await startHub(w, [{ serverName: 's', command: process.execPath, args }])
    const { file, turn } = await setUp(w, client, 'lazy', ['unused'])
    followManual(w, client, file, `${hub.url}/s`)
    w.env.LAZY_MCP_TOKEN = TOKEN
    expect((await turn({ tool: 'era', args: {} })).results).toContain('legacy')
  })
})
