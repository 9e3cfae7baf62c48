import { LAZY_MCP, realServer } from '../support/paths.ts'
import { isAlive } from '../support/processes.ts'
import { describe, eventually, expect, test } from '../support/test.ts'
import type { Workspace } from '../support/workspace.ts'
import { CLIENTS, setUp } from './clients.ts'

/** Real server-everything, behind a line that logs each start. */
function loggedEverything(w: Workspace) {
  const script = `echo "{\\"started\\":$$}" >> ${w.path('s.log')}; exec "$@"`
  return ['/bin/sh', '-c', script, 'sh', process.execPath, realServer('everything')]
}

describe.for(CLIENTS)('$name', (client) => {
  test('connects to the wrapper with no server process, and its call succeeds', async ({ w }) => {
    const { model, turn } = await setUp(w, client, 'demo', [...LAZY_MCP, '--', ...loggedEverything(w)])
    await turn()
    expect(w.starts('s')).toHaveLength(1)
    let startsBeforeCall = 0
    model.onCall = () => {
      startsBeforeCall = w.starts('s').length
    }
    expect((await turn({ tool: 'echo', args: { message: 'lazily' } })).results).toContain('Echo: lazily')
    expect([startsBeforeCall, w.starts('s').length]).toEqual([1, 2])
    await eventually(() => expect(w.starts('s').filter(isAlive)).toEqual([]))
  })

  test('connects to serve with no server process, and its call succeeds', async ({ w }) => {
    const [command, ...args] = loggedEverything(w)
    const config = w.config([{ serverName: 's', command, args }])
    const { model, turn } = await setUp(w, client, 'demo', [...LAZY_MCP, 'serve', '--config', config])
    expect((await turn({ tool: 'mcp', args: { search: 'echo' } })).results).toContain('s__echo(')
    let startsBeforeCall = 0
    model.onCall = () => {
      startsBeforeCall = w.starts('s').length
    }
    expect(
      (await turn({ tool: 'mcp', args: { tool: 's__echo', args: { message: 'lazily' } } })).results,
    ).toContain('Echo: lazily')
    expect([startsBeforeCall, w.starts('s').length]).toEqual([1, 2])
    await eventually(() => expect(w.starts('s').filter(isAlive)).toEqual([]))
  })
})
