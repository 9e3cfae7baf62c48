// After `use("scratch")`, a `drop` must never reach `production` unannounced.
import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { openDatabase } from '../fixtures/database.js'
import { listen } from '../support/http.ts'
import { realEntry } from '../support/paths.ts'
import { isAlive, processTree } from '../support/processes.ts'
import { eventually, expect, test } from '../support/test.ts'
import type { Workspace } from '../support/workspace.ts'
import { type Client, database, inModes, type Mode } from './modes.ts'

const HELD = /^Not run: server ".*" has stopped.*state was reset/
const drops = (w: Workspace) => w.events('db').flatMap((event) => event.dropped ?? [])

async function remoteDatabase(w: Workspace) {
  const sessions = new Map<string, (message: any, reply: (answer: object) => void) => void>()
  const origin = await listen(w, (request, response, body) => {
    const message = body ? JSON.parse(body) : {}
    const id = message.method === 'initialize' ? randomUUID() : (request.headers['mcp-session-id'] as string)
    if (message.method === 'initialize') {
      const replies = new Map()
      const receive = openDatabase({ log: w.path('db.log') }, (answer) => replies.get(answer.id)?.(answer))
      sessions.set(id, (next, reply) => replies.set(next.id, reply) && receive(next))
    }
    if (request.method !== 'POST' || !sessions.has(id))
      return response.writeHead(request.method === 'POST' ? 404 : 405).end()
    const headers = { 'content-type': 'application/json', 'mcp-session-id': id }
    sessions.get(id)!(message, (answer) => response.writeHead(200, headers).end(JSON.stringify(answer)))
    if (message.id === undefined) response.writeHead(202).end()
  })
  return { entry: { serverName: 'db', url: `${origin}/mcp` }, expire: () => sessions.clear() }
}

const allEnded = (w: Workspace) => eventually(() => expect(w.starts('db').filter(isAlive)).toEqual([]))

/** Each opens a client that has chosen `scratch`, and then takes that state away. */
const RESETS: Record<
  string,
  [applies: (mode: Mode) => boolean, (w: Workspace, mode: Mode) => Promise<Client>]
> = {
  'an idle stop': [
    () => true,
    (w, mode) => afterUse(mode.open(w, database(w, {}, { idleTimeout: 0.03 })), () => allEnded(w)),
  ],
  'a crash': [
    () => true,
    (w, mode) =>
      afterUse(mode.open(w, database(w)), async () => {
        process.kill(w.starts('db').at(-1)!, 'SIGKILL')
        await allEnded(w)
        // The host learns of the exit a moment after the system does.
        await sleep(500)
      }),
  ],
  'an edit of the launch': [
    ({ hasConfig, isServer }) => hasConfig && isServer,
    (w, mode) => afterUse(mode.open(w, database(w)), (client) => client.edit({}, { env: { NEW: '1' } })),
  ],
  'an expired session': [
    ({ hasConfig }) => hasConfig,
    async (w, mode) => {
      const { entry, expire } = await remoteDatabase(w)
      return afterUse(mode.open(w, entry), expire)
    },
  ],
}

async function afterUse(opening: Promise<Client>, reset: (client: Client) => unknown) {
  const client = await opening
  expect(await client.call('use', { db: 'scratch' })).toBe('using scratch')
  await reset(client)
  return client
}

for (const [reset, [applies, open]] of Object.entries(RESETS)) {
  inModes(applies, (mode) => {
    test(`after ${reset}, each new drop is held however late it comes, until one is repeated`, async ({
      w,
    }) => {
      const client = await open(w, mode)
      expect(await client.call('drop', { table: 'a' })).toMatch(HELD)
      await sleep(400)
      expect(await client.call('drop', { table: 'b' })).toMatch(HELD)
      expect(await client.call('use', { db: 'scratch' })).toMatch(HELD)
      expect(drops(w)).toEqual([])
      expect(await client.call('use', { db: 'scratch' })).toBe('using scratch')
      expect(await client.call('drop', { table: 'c' })).toBe('dropped scratch.c')
    })

    test(`after ${reset}, a read runs with a notice, and only its token lets the next call through`, async ({
      w,
    }) => {
      const client = await open(w, mode)
      const read = await client.call('where')
      expect(read).toMatch(/^production\n\[Server ".*" was restarted.*\]$/)
      const [, afterReset] = /"afterReset":"(\w+)"/.exec(read) ?? []
      expect(afterReset !== undefined).toBe(mode.isGateway)
      expect(await client.call('drop', { table: 'a' }, { afterReset: 'guessed' })).toMatch(HELD)
      if (mode.isGateway)
        expect(await client.call('use', { db: 'scratch' }, { afterReset })).toBe('using scratch')
      expect(drops(w)).toEqual([])
    })
  })
}

inModes(
  ({ hasConfig, isServer }) => hasConfig && isServer,
  (mode) => {
    test('an edit that leaves the launch alone applies, and restarts nothing', async ({ w }) => {
      const client = await afterUse(mode.open(w, database(w)), (one) =>
        one.edit({ idleTimeout: 7 }, { excludeTools: ['where'] }),
      )
      expect(await client.call('drop', { table: 'a' })).toBe('dropped scratch.a')
      expect(await client.call('where')).toContain('excluded')
      expect(w.starts('db')).toHaveLength(1)
    })
  },
)

inModes(
  () => true,
  (mode) => {
    test('a server that is known to keep nothing is never held', async ({ w }) => {
      const entry = { ...realEntry('filesystem', w.folder), serverName: 'db', idleTimeout: 0.01 }
      const client = await mode.open(w, entry)
      const write = (name: string) => client.call('write_file', { path: w.path(name), content: '' })
      expect(await write('one')).toMatch(/^Successfully wrote/)
      await eventually(() => expect(processTree(client.host.pid)).toHaveLength(1))
      expect(await write('two')).toMatch(/^Successfully wrote to \S+$/)
    })
  },
)
