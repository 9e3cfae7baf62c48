import { readFileSync, writeFileSync } from 'node:fs'
import { LAZY_MCP, realEntry } from '../support/paths.ts'
import { describe, expect, test } from '../support/test.ts'
import type { Workspace } from '../support/workspace.ts'
import { CLIENTS, type Client, setUp } from './clients.ts'

/** Over a page, but not so long that it opens with less than one. */
const PAGED_BYTES = 96_000

/** What the model is sent when it reads a file through server-filesystem, which also gives it as a structure. */
async function modelReads(w: Workspace, client: Client, text: string, isKnownModel = true) {
  const config = w.config([realEntry('filesystem', w.folder)])
  const { file, turn } = await setUp(w, client, 'demo', [...LAZY_MCP, 'serve', '--config', config])
  // Codex has this limit for each model that it knows, and a quarter of it for any other.
  if (client.name === 'codex' && isKnownModel)
    writeFileSync(file, `tool_output_token_limit = 10000\n${readFileSync(file)}`)
  const args = { tool: 'filesystem__read_text_file', args: { path: w.write('long.txt', text) } }
  return (await turn({ tool: 'mcp', args })).results
}

describe.for(CLIENTS)('$name', (client) => {
  test.for([
    ['long lines', (n: number) => `<${n}> ${'"a":"b", '.repeat(9)}\n`],
    ['short lines', (n: number) => `<${n}>\n`],
  ] as const)('gives the model the whole first page of %s, and how to read on', async ([, line], { w }) => {
    const text = Array.from({ length: 20_000 }, (_, n) => line(n))
      .join('')
      .slice(0, PAGED_BYTES)
    const read = await modelReads(w, client, text)
    const [, end] = /\[Cut: this is bytes 0 to (\d+) .*?Read on with/.exec(read) ?? []
    expect(Number(end)).toBeGreaterThan(10_000)
    expect(read.match(/<\d+>/g)).toEqual(text.slice(0, Number(end)).match(/<\d+>/g))
  })
})

test('a model that Codex cuts shorter still learns how to read on', async ({ w }) => {
  const codex = CLIENTS.find(({ name }) => name === 'codex')!
  expect(await modelReads(w, codex, 'Some words. '.repeat(PAGED_BYTES / 12), false)).toMatch(
    /Read on with.*in small pages/s,
  )
})
