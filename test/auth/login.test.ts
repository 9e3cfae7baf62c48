import { existsSync, statSync, utimesSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { gzipSync } from 'node:zlib'
import { listen } from '../support/http.ts'
import { eventually, expect, test } from '../support/test.ts'
import { configure, credentials, filesIn, login, protectedServer, startLogin } from './support.ts'

const BROWSER = `#!/bin/sh\nprintf %s "$1" > "$HOME/opened"\nexec node -e 'fetch(process.argv[1])' "$1"\n`

test('a call names the command and opens nothing, and login opens the browser', async ({ w }) => {
  const { entry, state, url } = await protectedServer(w)
  configure(w, entry)
  const env = { BROWSER: w.write('browser', BROWSER, 0o755) }
  const refused = await w.cli(['call', 'p__whoami'], { env })
  expect([refused.code, refused.stderr]).toEqual([1, expect.stringContaining('Run `lazy-mcp login p` in')])
  expect([existsSync(w.path('home/opened')), state.atIssuer]).toEqual([false, []])

  expect(await startLogin(w, ['p'], env).ended).toMatchObject({
    code: 0,
    stdout: 'Signed in to "p". It has 4 tools.\n',
  })
  expect(state.authorizations).toMatchObject([
    { resource: url, scope: 'read', code_challenge_method: 'S256' },
  ])
  expect((await w.cli(['call', 'p__whoami'])).stdout).toBe('ann\n')
})

test('with no browser, the pasted address signs in, and a wrong one does no harm', async ({ w }) => {
  configure(w, (await protectedServer(w)).entry)
  const { child, page, output, ended } = startLogin(w, ['p', '--no-open'])
  const address = (await fetch(await page(), { redirect: 'manual' })).headers.get('location')!
  const forged = address.replace('state=', 'state=x')
  expect((await fetch(forged)).status).toBe(400)
  child.stdin.write(`${forged}\n`)
  await eventually(() => expect(output.stderr).toContain('Paste the whole address'))
  child.stdin.write(`  "${address}" \r\n`)
  expect((await ended).code).toBe(0)
})

test('credentials are private, versioned and outside the cache, and no token is shown or cached', async ({
  w,
}) => {
  const { entry, state } = await protectedServer(w)
  configure(w, entry)
  const shown = [await login(w), await w.cli(['call', 'p__leak']), await w.cli(['describe', 'p__leak'])]
  const [file] = credentials(w)
  expect([file.path, dirname(file.path)].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o700])
  expect(JSON.parse(file.text)).toMatchObject({ version: 1, signIn: { tokens: { access: state.issued[0] } } })
  expect(shown[1].stderr).toContain('bad Bearer [hidden access token]')
  for (const token of state.issued) expect(JSON.stringify([shown, filesIn(w.cache)])).not.toContain(token)
  await w.cli(['clear-cache'])
  expect((await w.cli(['call', 'p__whoami'])).stdout).toBe('ann\n')
})

test('a sign-in belongs to one entry and its URL', async ({ w }) => {
  const { entry, state, url } = await protectedServer(w)
  configure(w, entry, { serverName: 'q', url })
  await login(w)
  state.user = 'bob'
  await login(w, ['q'])
  expect((await w.cli(['call', 'p__whoami'])).stdout + (await w.cli(['call', 'q__whoami'])).stdout).toBe(
    'ann\nbob\n',
  )
  configure(w, { ...entry, url: `${url}/other` })
  state.atServer = []
  expect((await w.cli(['connect', 'p'])).stderr).toContain('needs a sign-in')
  expect(state.atServer.map((headers) => headers.authorization)).toEqual([undefined])
})

test('a configured client is not registered, its secret is not stored, and headers stay with the server', async ({
  w,
}) => {
  const { entry, state } = await protectedServer(w)
  configure(w, {
    ...entry,
    headers: { 'X-Team': 'blue' },
    oauth: { clientId: 7, clientSecret: 'hunter22', scopes: ['a', 'b'] },
  })
  expect((await login(w)).code).toBe(0)
  state.access.clear()
  expect((await w.cli(['call', 'p__whoami'])).stdout).toBe('ann\n')
  expect(state.authorizations).toMatchObject([{ client_id: '7', scope: 'a b' }])
  const posts = state.atIssuer.filter(({ pathname }) => /token|register/.test(pathname))
  expect(posts.map(({ headers }) => headers.authorization)).toEqual(
    Array(2).fill(`Basic ${btoa('7:hunter22')}`),
  )
  expect(JSON.stringify(state.atIssuer)).not.toContain('blue')
  expect(credentials(w)[0].text).not.toContain('hunter22')
})

test('a configured client is not shown to a new authorization server', async ({ w }) => {
  const [server, other] = [await protectedServer(w), await protectedServer(w)]
  configure(w, { ...server.entry, oauth: { clientId: 'mine', clientSecret: 'hunter22' } })
  await login(w)
  server.issuer = other.issuer
  expect(await w.cli(['login', 'p'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('oauth.clientId belongs to'),
  })
  expect(other.state.atIssuer).toHaveLength(1)
})

test('a token request does not follow a redirect to another origin', async ({ w }) => {
  const [{ entry, state }, other] = [await protectedServer(w), await protectedServer(w)]
  const token_endpoint = await listen(w, (_, response) =>
    response.writeHead(307, { location: `${other.issuer}/token` }).end(),
  )
  state.metadata = { token_endpoint }
  configure(w, entry)
  expect(await login(w)).toMatchObject({ code: 1, stderr: expect.stringContaining('HTTP 307') })
  expect(other.state.atIssuer).toEqual([])
})

test.for([
  [{ code_challenge_methods_supported: undefined }, {}, 'does not declare PKCE'],
  [{ registration_endpoint: undefined }, {}, 'set oauth.clientId'],
  [{ authorization_endpoint: 'file:///nowhere' }, {}, 'is not an https:// address'],
  [{}, { issuer: 'http://127.0.0.1/other' }, 'oauth.issuer names another'],
] as const)('login refuses %j with %j before any browser', async ([metadata, oauth, message], { w }) => {
  const { entry, state } = await protectedServer(w)
  state.metadata = metadata
  configure(w, { ...entry, oauth })
  const { code, stderr } = await w.cli(['login', 'p'])
  expect([code, stderr]).toEqual([1, expect.stringContaining(message)])
  expect(stderr).not.toContain('open this address')
})

test('oauth.issuer picks among the authorization servers that a server names', async ({ w }) => {
  const [{ entry, state, issuer }, other] = [await protectedServer(w), await protectedServer(w)]
  state.otherIssuers = [other.issuer]
  configure(w, { ...entry, oauth: { issuer } })
  expect([(await login(w)).code, other.state.atIssuer]).toEqual([0, []])
})

test('an outage of the metadata is not taken for a server with no sign-in', async ({ w }) => {
  const { entry, state } = await protectedServer(w)
  state.resourceStatus = 503
  configure(w, entry)
  expect((await w.cli(['login', 'p'])).stderr).toContain('HTTP 503')
})

test.for([
  ['is not JSON', 'sesame-1234', 'its answer was not JSON'],
  ['has no token', '{"token_type":"Bearer"}', 'its answer has no valid access_token'],
  ['grows past the limit', `"${'x'.repeat(2 ** 21)}"`, 'over the limit of 1 MiB'],
])('a token answer that %s is named, and not quoted', async ([, body, message], { w }) => {
  const { entry, state } = await protectedServer(w)
  const token_endpoint = await listen(w, (_, response) =>
    response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(body)),
  )
  state.metadata = { token_endpoint }
  configure(w, entry)
  const { stderr } = await login(w)
  expect(stderr).toContain(message)
  expect(stderr).not.toContain('sesame')
})

test('logout revokes at an OpenID provider too, and a client with a secret names itself once', async ({
  w,
}) => {
  const { entry, state, issuer } = await protectedServer(w)
  state.metadataPath = '/.well-known/openid-configuration'
  state.metadata = {
    jwks_uri: `${issuer}/keys`,
    subject_types_supported: ['public'],
    id_token_signing_alg_values_supported: ['RS256'],
  }
  configure(w, { ...entry, oauth: { clientId: 'mine', clientSecret: 'hunter22' } })
  await login(w)
  await w.cli(['logout', 'p'])
  expect(state.atIssuer.filter(({ pathname }) => pathname === '/revoke').map(({ form }) => form)).toEqual(
    state.issued.toReversed().map((token) => ({ token })),
  )
})

test('a lock that cannot be taken for another cause than a holder fails at once', async ({ w }) => {
  configure(w, (await protectedServer(w)).entry)
  await login(w)
  const lock = `${credentials(w)[0].path}.lock`
  writeFileSync(lock, '')
  utimesSync(lock, 0, 0)
  expect(await w.cli(['logout', 'p'])).toMatchObject({ code: 1, stderr: expect.stringContaining(lock) })
}, 50_000)

test('a callback port that is taken is named', async ({ w }) => {
  const { entry, url } = await protectedServer(w)
  const { port } = new URL(url)
  configure(w, { ...entry, oauth: { callbackPort: port } })
  expect((await w.cli(['login', 'p'])).stderr).toContain(`cannot listen on localhost:${port}`)
})

test('a login that is denied keeps the earlier sign-in', async ({ w }) => {
  const { entry, state } = await protectedServer(w)
  configure(w, entry)
  await login(w)
  state.answer = { code: '', error: 'access_denied', error_description: 'Not \x1b[31mtoday' }
  const { code, stderr } = await login(w)
  expect([code, stderr]).toEqual([1, expect.stringContaining('access_denied: Not')])
  expect(stderr).not.toContain('\x1b')
  expect((await w.cli(['call', 'p__whoami'])).stdout).toBe('ann\n')
})

test('logout revokes and deletes the tokens', async ({ w }) => {
  const { entry, state } = await protectedServer(w)
  configure(w, entry)
  await login(w)
  expect(await w.cli(['logout', 'p'])).toEqual({ code: 0, stdout: 'Signed out of "p".\n', stderr: '' })
  expect([credentials(w), state.access.size, state.refresh.size]).toEqual([[], 0, 0])
  expect(await w.cli(['logout', 'p'])).toMatchObject({ code: 0, stdout: 'Not signed in to "p".\n' })
})

test.for([
  [(text) => text.slice(0, -20), 'the file is damaged'],
  [(text) => text.replace('"version": 1', '"version": 2'), 'a newer lazy-mcp wrote them'],
  [(text) => text.replace('"binding": "', '"binding": "0'), 'they belong to another server'],
] as const)('credentials that cannot be used are named and kept (%#)', async ([spoil, cause], { w }) => {
  configure(w, (await protectedServer(w)).entry)
  await login(w)
  const [{ path, text }] = credentials(w)
  writeFileSync(path, spoil(text))
  for (const command of ['connect', 'login']) {
    expect((await w.cli([command, 'p'])).stderr).toContain(
      `${path} cannot be used (${cause}). \`lazy-mcp logout p\``,
    )
  }
  expect(credentials(w)[0].text).toBe(spoil(text))
  await w.cli(['logout', 'p'])
  expect((await login(w)).code).toBe(0)
})

test('login says why a server has no sign-in', async ({ w }) => {
  const url = await listen(w, (_, response) => response.writeHead(404).end())
  configure(
    w,
    w.scripted('local'),
    { serverName: 'keyed', url, headers: { authorization: 'x' } },
    { serverName: 'open', url },
  )
  const outcome = async (name) => Object.values(await w.cli(['login', name])).join(' ')
  expect(await outcome('local')).toMatch(/runs as a command.* 2$/s)
  expect(await outcome('keyed')).toMatch(/Authorization header.* 2$/s)
  expect(await outcome('opens')).toMatch(/Did you mean "open".* 2$/s)
  expect(await outcome('open')).toMatch(/offers no OAuth sign-in.* 1$/s)
})
