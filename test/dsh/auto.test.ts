import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { whole } from '../protocol/support.ts'
import { CODE_MODE, type Dsh } from '../support/dsh.ts'
import { since } from '../support/dsh-release.ts'
import { test } from '../support/dsh-test.ts'
import { describe, expect } from '../support/test.ts'

/** Puts the session under the Auto preset. The reviewer denies `mcp__s__wipe`, and the list gets all that it is shown. */
function underAuto(dsh: Dsh) {
  const reviewed: { name: string; description: string; parameters: object; arguments: object }[] = []
  dsh.answerAside = ({ messages }) => {
    const action = JSON.parse(messages[0].content[0].text.split('PENDING_ACTION').at(-1))
    reviewed.push(action)
    const isDenied = action.name === 'mcp__s__wipe'
    return JSON.stringify(isDenied ? { risk: 'high', decision: 'deny' } : { risk: 'low', decision: 'allow' })
  }
  dsh.overlay.push(
    { insert: [{ id: 'auto-review', name: '@deepseek-ai/dsh-experimental-auto-review' }] },
    dsh.plugin(
      'choice',
      `ctx.on('agent/pre-step', ({ agent }, next) => (ctx.get('permissionPresets').set(agent.session, 'auto'), next()))`,
    ),
  )
  return reviewed
}

describe.runIf(since('0.2'))('under the Auto preset', () => {
  test("the reviewer decides on the server's own tool, and the session can be resumed", async ({
    dsh,
    w,
  }) => {
    const reviewed = underAuto(dsh)
    const inputSchema = { type: 'object', properties: { n: { type: 'number' } } }
    const toolsFile = w.write('tools.json', [
      { name: 'echo', description: 'Repeats', inputSchema },
      { name: 'wipe' },
    ])
    dsh.configure([w.scripted('s', { toolsFile }), whole(w, 'a')])
    const { results } = await dsh.run([
      ['mcp', { tool: 's__echo', args: { n: 1 } }],
      ['mcp', { tool: 's__wipe' }],
      ['mcp', { resource: 'a://handbook' }],
    ])
    expect(results).toEqual([
      '{"n":1}',
      expect.stringMatching(/^Error: .*mcp__s__wipe/),
      '[Resource a://handbook]\na read a://handbook',
    ])
    expect(w.received('s', 'tools/call')).toHaveLength(1)
    expect(reviewed[1]).toMatchObject({
      name: 'mcp__s__echo',
      description: 'Repeats',
      parameters: inputSchema,
      arguments: { n: 1 },
    })

    const sessions = join(dsh.home, 'sessions')
    const [id] = readdirSync(join(sessions, readdirSync(sessions)[0]))
    const resumed = await dsh.run([['mcp', { tool: 's__echo' }]], {}, ['--session-id', id])
    expect(resumed).toMatchObject({ code: 0, stderr: '', results: [...results, '{}'] })
  })

  test('the same holds for the calls of a program', async ({ dsh, w }) => {
    underAuto(dsh)
    dsh.configure([w.scripted('s')])
    const code = `return [(await tools.mcp({ tool: 's__echo' })).content[0].text, await tools.mcp({ tool: 's__wipe' }).catch((error) => error.message)]`
    const { results } = await dsh.run([['run_code', { code, description: 'Use a server' }]], CODE_MODE)
    expect(JSON.parse(results[0])).toEqual(['{}', expect.stringContaining('mcp__s__wipe')])
    expect(w.received('s', 'tools/call')).toHaveLength(1)
  })
})
