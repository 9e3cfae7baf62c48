import { randomUUID } from 'node:crypto'
import { renameSync, rmSync, symlinkSync } from 'node:fs'
import { LAZY_MCP } from '../support/paths.ts'
import { isAlive } from '../support/processes.ts'
import { eventually, expect, test } from '../support/test.ts'
import type { Workspace } from '../support/workspace.ts'

async function serve(w: Workspace, servers: object[], file = w.path('config.json')) {
  w.write('config.json', { servers })
  const peer = w.peer([...LAZY_MCP, 'serve', '--config', file])
  await peer.initialize()
  const applied = () => peer.stderr.split('applied the edit').length
  const edit = async (next: object[], save = (config: object): unknown => w.write('config.json', config)) => {
    const before = applied()
    save({ servers: next })
    await eventually(() => expect(applied()).toBeGreaterThan(before))
  }
  return { peer, edit }
}

test('an edit restarts only the servers whose entry changed, and the client is told', async ({ w }) => {
  const kept = w.scripted('kept')
  const { peer, edit } = await serve(w, [kept, w.scripted('edited'), w.scripted('removed')])
  for (const server of ['kept', 'edited', 'removed']) await peer.ask({ server, tool: 'wipe' })
  await edit([
    w.scripted('added', {}, { lifecycle: 'eager' }),
    w.scripted('edited', {}, { env: { MODE: 'new' } }),
    kept,
  ])
  await eventually(() => expect(peer.notifications('notifications/tools/list_changed')).toHaveLength(1))
  expect((await peer.request('tools/list')).result.tools[0].description).toContain('added, edited, kept.')
  expect(await peer.ask({ tool: 'edited__wipe' })).toMatch(/^Not run/)
  for (const server of ['kept', 'edited']) expect(await peer.ask({ server, tool: 'wipe' })).toBe('wiped')
  expect(await peer.ask({ tool: 'edited__env', args: { name: 'MODE' } })).toContain('"value":"new"')
  const lives = () => ['kept', 'edited', 'removed', 'added'].map((name) => w.starts(name).map(isAlive))
  await eventually(() => expect(lives()).toEqual([[true], [false, true], [false], [true]]))
  expect(await peer.close()).toEqual([0, null])
  expect(lives().flat()).not.toContain(true)
})

test('a broken edit keeps the last good config, and says why', async ({ w }) => {
  const wrongFromTheStart = { serverName: 'old', comand: 'x' }
  const { peer, edit } = await serve(w, [w.scripted('s'), wrongFromTheStart])
  const pid = await peer.ask({ tool: 's__pid' })
  const broken: [string | object | undefined, string][] = [
    ['{"servers": [', 'config.json:1:'],
    [{ servers: [w.scripted('s', {}, { lifecycel: 'eager' })] }, 'Did you mean lifecycle?'],
    [{ srevers: [] }, 'Did you mean servers?'],
    ['', 'is empty'],
    ['\n// Nothing yet\n', 'is empty'],
    [undefined, 'there is no such config file'],
  ]
  for (const [content, cause] of broken) {
    // Or the last refusal could pass for this one.
    w.write('config.json', { servers: [w.scripted('s'), wrongFromTheStart] })
    await eventually(async () => expect(await peer.ask()).not.toContain('last good one'))
    if (content === undefined) rmSync(w.path('config.json'))
    else w.write('config.json', content)
    await eventually(async () => expect(await peer.ask()).toContain(cause))
    await eventually(() => expect(peer.stderr).toContain(cause))
    expect(await peer.ask({ tool: 's__pid' })).toBe(pid)
  }
  await edit([w.scripted('added'), w.scripted('s'), wrongFromTheStart])
  expect(await peer.ask()).not.toContain('last good one')
  expect(await peer.ask({ tool: 's__pid' })).toBe(pid)
})

test.for(['config.json', 'link.json'])(
  'saves by rename are followed through %s, from the first moment',
  async (name, { w }) => {
    symlinkSync(w.path('config.json'), w.path('link.json'))
    const { peer, edit } = await serve(w, [], w.path(name))
    for (const server of ['a', 'b', 'c']) {
      await edit([w.scripted(server)], (config) =>
        renameSync(w.write('new.json', config), w.path('config.json')),
      )
      expect(await peer.ask({ server, tool: 'echo' })).toBe('{}')
    }
  },
)

const REPLACEMENTS = {
  'its file is deleted and written, as by git': (w: Workspace, config: object) => {
    rmSync(w.path('folder/config.json'))
    w.write('folder/config.json', config)
  },
  'its folder is replaced': (w: Workspace, config: object) => {
    rmSync(w.path('folder'), { recursive: true })
    w.write('folder/config.json', config)
  },
  'its link is pointed at another file': (w: Workspace, config: object) => {
    symlinkSync(w.write(`${randomUUID()}.json`, config), w.path('new-link'))
    renameSync(w.path('new-link'), w.path('folder/config.json'))
  },
}

test.for(Object.keys(REPLACEMENTS))('a config is still followed after %s', async (how, { w }) => {
  const { peer, edit } = await serve(w, [], w.write('folder/config.json', { servers: [] }))
  for (const server of ['a', 'b', 'c', 'd']) {
    await edit([w.scripted(server)], (config) => REPLACEMENTS[how](w, config))
    expect(await peer.ask()).toContain(`${server}: asleep`)
  }
})

test('an edit loses no call, even one that waits for the start of its server', async ({ w }) => {
  const entry = (MODE: string) => w.scripted('s', { waitsForFile: w.path('go') }, { env: { MODE } })
  const { peer, edit } = await serve(w, [entry('first')])
  const mode = async () =>
    JSON.parse((await peer.ask({ tool: 's__env', args: { name: 'MODE' } })).split('\n')[0]).value
  const duringListing = mode()
  await eventually(() => expect(w.starts('s')).toHaveLength(1))
  await edit([entry('second')])
  w.write('go', '')
  expect(await duringListing).toBe('second')

  const slow = peer.ask({ tool: 's__sleep', args: { ms: 1500 } })
  await eventually(() => expect(w.received('s', 'tools/call')).toHaveLength(2))
  await edit([entry('third')])
  expect(await Promise.all([slow, mode()])).toEqual(['slept', 'third'])
  expect(w.received('s', 'tools/call')).toHaveLength(3)
  expect(w.starts('s').filter(isAlive)).toHaveLength(1)
})
