import { LAZY_MCP } from '../support/paths.ts'
import { MODERN_META, textOf } from '../support/peer.ts'
import { expect, test } from '../support/test.ts'
import type { Workspace } from '../support/workspace.ts'

const RESET = 'was restarted since you last used it'

/** Gives the function that makes the server send a result to a client of that name. */
function clientNamed(w: Workspace, name: string, settings = {}) {
  const peer = w.peer([
    ...LAZY_MCP,
    'serve',
    '--config',
    w.config({ ...settings, servers: [w.scripted('s')] }),
  ])
  const _meta = { ...MODERN_META, 'io.modelcontextprotocol/clientInfo': { name, version: '1' } }
  const mcp = async (input: object) =>
    (await peer.request('tools/call', { _meta, name: 'mcp', arguments: input })).result
  return { mcp, reply: (result: object) => mcp({ tool: 's__reply', args: { result } }) }
}

const structured = (text: string) => ({ content: [{ type: 'text', text }], structuredContent: { n: 7 } })

test('a long result does not push the notice of a reset onto a later page', async ({ w }) => {
  const { mcp, reply } = clientNamed(w, 'any')
  await mcp({ tool: 's__crash' })
  const result = await reply(structured('x'.repeat(60_000)))
  expect(textOf(result)).toContain(RESET)
  expect(textOf(result)).toContain('bytes 0 to 51200 of 60000.')
  expect(result.structuredContent).toEqual({ n: 7 })
})

test.for(['claude-code', 'codex-mcp-client', 'Visual Studio Code - Insiders'])(
  '%s, which hides text beside a structure, gets the structure as text when there is a notice',
  async (name, { w }) => {
    const { mcp, reply } = clientNamed(w, name)
    expect(await reply(structured('hi'))).toMatchObject(structured('hi'))
    await mcp({ tool: 's__crash' })
    const result = await reply(structured('hi'))
    expect(result.structuredContent).toBeUndefined()
    for (const part of ['hi', RESET, '{"n":7}']) expect(textOf(result)).toContain(part)
  },
)

test("every page stays under a client's own cut, unless the user has raised the limit", async ({ w }) => {
  const long = { tool: 's__big', args: { unit: 'x', times: 100_000 } }
  const { mcp } = clientNamed(w, 'opencode')
  const next = JSON.parse(/mcp\((.*?)\)/.exec(textOf(await mcp(long)))![1])
  expect(textOf(await mcp(next))).toContain('bytes 38000 to 76000 of 100000.')
  const raised = clientNamed(w, 'opencode', { outputGuard: { maxBytes: 200_000 } })
  expect(textOf(await raised.mcp(long))).toHaveLength(100_000)
})

test.for([20_000, 100_000])(
  'Codex, which may drop the middle of %i bytes, is offered them in small pages',
  async (times, { w }) => {
    const { mcp } = clientNamed(w, 'codex-mcp-client')
    const first = textOf(await mcp({ tool: 's__big', args: { unit: 'x', times } }))
    const pages: string[] = []
    for (
      let next = /was truncated, mcp\((.*?)\)/.exec(first);
      next;
      next = /Read on with mcp\((.*?)\)/.exec(pages.at(-1)!)
    )
      pages.push(textOf(await mcp(JSON.parse(next[1]))))
    expect(pages.map((page) => /^x*/.exec(page)![0].length)).toEqual(Array(times / 10_000).fill(10_000))
    expect(pages.join()).not.toContain('was truncated')
  },
)
