import { readdirSync, readFileSync, statSync } from 'node:fs'
import { startHub } from '../support/hub.ts'
import { eventually, expect, test } from '../support/test.ts'

const GREETING = { id: 1, method: 'initialize', params: { protocolVersion: '2025-11-25', capabilities: {} } }

test('each kind of bad request gets its status, and starts nothing', async ({ w }) => {
  const hub = await startHub(w, [w.scripted('s'), { serverName: 'broken' }])
  const client = hub.client('s')
  const status = async (...args: Parameters<typeof client.send>) => (await client.send(...args)).status
  const huge = JSON.stringify({ jsonrpc: '2.0', ...GREETING, pad: 'x'.repeat(17 * 2 ** 20) })
  expect({
    noToken: await status(GREETING, { authorization: undefined }),
    wrongToken: await status(GREETING, { authorization: 'Bearer test-tokem' }),
    origin: await status(GREETING, { origin: 'http://evil.example' }),
    otherPort: await status(GREETING, { origin: 'http://localhost:1' }),
    nullOrigin: await status(GREETING, { origin: 'null' }),
    host: await status(GREETING, { host: 'localhost.evil.example' }),
    oversized: await status(huge),
    oversizedInChunks: await status(huge, { 'transfer-encoding': 'chunked' }),
    notJson: await status('{oops'),
    notRpc: await status('{"a":1}'),
    emptyBatch: await status([]),
    form: await status(GREETING, { 'content-type': 'text/plain' }),
    accept: await status(GREETING, { accept: 'text/html' }),
    noSession: await status({ id: 1, method: 'tools/list' }),
    unknownSession: await status({ id: 1, method: 'tools/list' }, { 'mcp-session-id': 'gone' }),
    put: await status(GREETING, {}, 'PUT'),
    unknownServer: (await hub.client('nope').send(GREETING)).status,
    brokenServer: (await hub.client('broken').send(GREETING)).status,
    wrongHeader: (await client.modern('tools/list', {}, { 'mcp-method': 'tools/call' })).answer.error.code,
    noCapabilities: (
      await client.modern('tools/list', { _meta: { 'io.modelcontextprotocol/clientCapabilities': null } })
    ).answer.error.code,
  }).toEqual({
    ...{
      noToken: 401,
      wrongToken: 401,
      origin: 403,
      otherPort: 403,
      nullOrigin: 403,
      host: 403,
      oversized: 413,
    },
    ...{
      oversizedInChunks: 413,
      notJson: 400,
      notRpc: 400,
      emptyBatch: 400,
      form: 415,
      accept: 406,
      noSession: 400,
    },
    ...{
      unknownSession: 404,
      put: 405,
      unknownServer: 404,
      brokenServer: 404,
      wrongHeader: -32020,
      noCapabilities: -32602,
    },
  })
  expect(w.starts('s')).toEqual([])
})

test('a session belongs to its endpoint', async ({ w }) => {
  const hub = await startHub(w, [w.scripted('a'), w.scripted('b')])
  const other = Object.assign(hub.client('b'), { session: (await hub.client('a').open()).session })
  expect((await other.send({ id: 1, method: 'tools/list' })).status).toBe(404)
})

test('a token is made once, kept private, never printed and never inherited', async ({ w }) => {
  const start = () => startHub(w, [w.scripted('s')], [], { env: { LAZY_MCP_TOKEN: '' } })
  const first = await start()
  const file = w.path('home/.config/lazy-mcp/token')
  const token = readFileSync(file, 'utf8').trim()
  expect(statSync(file).mode & 0o777).toBe(0o600)
  expect(first.process.stderr).toContain(file)
  expect(first.process.stderr).not.toContain(token)
  expect(
    (await (await start()).client('s').send(GREETING, { authorization: `Bearer ${token}` })).status,
  ).toBe(200)
  const client = await (await startHub(w, [w.scripted('s')])).client('s').open()
  expect(JSON.parse(await client.call('env', { name: 'LAZY_MCP_TOKEN' })).value).toBeUndefined()
})

test('--no-auth drops the token and keeps the other checks', async ({ w }) => {
  const client = (await startHub(w, [w.scripted('s')], ['--no-auth'])).client('s')
  expect((await client.send(GREETING, { authorization: undefined })).status).toBe(200)
  expect((await client.send(GREETING, { origin: 'https://evil.example' })).status).toBe(403)
})

test('past the limits of sessions and servers, the refusal names the option', async ({ w }) => {
  const hub = await startHub(w, [w.scripted('s')], ['--max-sessions', '2', '--max-servers', '1'])
  const first = await hub.client('s').open()
  await first.call('echo')
  await eventually(() => expect(readdirSync(w.cache).join()).toContain('.catalog'))
  const second = await hub.client('s').open()
  void first.call('sleep', { ms: 60_000 }).catch(() => 'its session ends')
  await eventually(() => expect(w.received('s', 'tools/call')).toHaveLength(2))
  expect(await second.call('echo')).toContain('raise --max-servers')
  expect(await hub.client('s').initialize()).toMatchObject({
    status: 503,
    answer: { error: { message: expect.stringContaining('--max-sessions') } },
  })
  await first.send(undefined, {}, 'DELETE')
  expect((await hub.client('s').initialize()).status).toBe(200)
})

test('a port that is in use is named', async ({ w }) => {
  const { port } = new URL((await startHub(w, [])).url)
  expect(await w.cli(['serve', '--http', port, '--config', w.config([])])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('is in use'),
  })
})
